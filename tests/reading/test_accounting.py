"""Every cell of a file is either read, under its own name, or named in the notes."""

import re
from itertools import zip_longest

import numpy as np
from hypothesis import event, given, settings
from hypothesis import strategies as st

from lfnet.errors import InputError
from lfnet.reading.read import read_series

EXTRAS = ["title", "particular", "comment", "blank", "gap", "total", "header", "numbers", "other"]


@st.composite
def files(draw):
    """Lines of (cell, name) pairs. No two values are equal, so each can be traced."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, width = draw(st.integers(6, 30)), draw(st.integers(2, 12))
    unique = (f"{number}.25" for number in random.permutation(9000))
    holes, sideways = draw(st.sampled_from([0, 0.1, 0.5])), draw(st.booleans())
    columns = {
        f"s{place}": [
            "" if row < late or random.random() < holes else next(unique) for row in range(rows)
        ]
        for place, late in enumerate(draw(st.tuples(*[st.integers(-rows, rows)] * width)))
    }
    years = [str(1950 + row) for row in range(rows)]
    if sideways:
        header = [(cell, "") for cell in ["name", "code", *years]]
        body = [
            [(name, name), (name.upper(), "code"), *((cell, name) for cell in cells)]
            for name, cells in columns.items()
        ]
    else:
        extra = {
            "date": [f"{year}-01-01" for year in years],
            "index": list(map(str, range(rows))),
            "state": [f"state{row}x" for row in range(rows)],
        }
        columns = {name: extra[name] for name in extra if draw(st.booleans())} | columns
        header = [(name, "") for name in columns]
        body = [[(cells[row], name) for name, cells in columns.items()] for row in range(rows)]

    def numbers(count):
        return [next(unique) for _ in range(count)]

    lines = [header, *body]
    for kind in draw(st.lists(st.sampled_from(EXTRAS), max_size=4)):
        cells = {
            "title": [["Plant report"]],
            "particular": [["Height", *numbers(1)]],
            "comment": [["# checked", *numbers(1)]],
            "blank": [[]],
            "gap": [[""] * len(header)],
            "total": [["Total", *numbers(len(header) - 1)]],
            "header": [[cell for cell, _ in header]],
            "numbers": [numbers(draw(st.integers(1, len(header))))],
            "other": [[], ["low", "high"], numbers(2), numbers(2)],
        }[kind]
        place = draw(st.sampled_from([0, len(lines)]) | st.integers(0, len(lines)))
        lines[place:place] = [[(cell, None) for cell in line] for line in cells]
    return lines


def named_lines(notes):
    lists = re.findall(r"Skipped, as [\w ]+: lines? ([-\d, ]+)", notes)
    ranges = [list(map(int, part.split("-"))) for each in lists for part in each.split(",")]
    return {line for ends in ranges for line in range(ends[0], ends[-1] + 1)}


@settings(max_examples=150)
@given(lines=files(), separator=st.sampled_from(",;\t"))
def test_cells_read_and_cells_named_make_up_the_file(tmp_path_factory, lines, separator):
    path = tmp_path_factory.getbasetemp() / "accounted.csv"
    path.write_text("".join(separator.join(cell for cell, _ in line) + "\n" for line in lines))
    try:
        table = read_series(path)
    except InputError:
        return event("refused")
    notes = " ".join(table.attrs["notes"])
    skipped = named_lines(notes)
    signals = table.drop(columns="run", errors="ignore")
    read = {value: name for name in signals for value in signals[name].dropna()}
    assert len(read) == signals.count().sum()
    header = next([cell for cell, _ in line] for line in lines if line and line[0][1] == "")
    for number, line in enumerate(lines, 1):
        for (cell, name), column in zip_longest(line, header[: len(line)]):
            if cell.endswith(".25") and float(cell) in read:
                assert number not in skipped
                assert name in (None, *read.pop(float(cell)).lower().split("_"))
            elif cell.endswith(".25") or (cell and name):
                labels = column in (table.index.name, "index") or cell in "".join(signals)
                assert labels or number in skipped or repr(column) in notes or repr(name) in notes
    assert not read
