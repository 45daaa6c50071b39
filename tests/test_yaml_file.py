import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lfnet import InputError
from lfnet.settings import Settings, validated
from lfnet.yaml_file import dump_yaml, parse_yaml, read_yaml

LAUGHS = "a0: &a0 [x, x, x, x, x]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{f'*a{level}, ' * 9}]\n" for level in range(12)
)
DEEP_BY_ALIAS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))


def test_scalars_mean_what_people_mean():
    text = "tol: 1e-7\ncolumns: [NO, ON, y, 007]\nstart: 2007-01-01\ntrials: 10_000\nflag: true"
    assert parse_yaml(text, "f").content == {
        "tol": 1e-7,
        "columns": ["NO", "ON", "y", "007"],
        "start": "2007-01-01",
        "trials": 10_000,
        "flag": True,
    }


def test_merged_keys_may_be_overridden():
    text = "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}"
    assert parse_yaml(text, "f").content["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "f").write_bytes("a: é\r\nb: 2\r\n".encode(encoding))
    assert read_yaml(tmp_path / "f").content == {"a": "é", "b": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "f, line 3: the key 'a' is given twice"),
        ("a: [1, 2\nb: 3", "f, line 2"),
        ("a: !!python/object/apply:os.getcwd []", "tags such as"),
        ("a: &a [*a]", "names no earlier value"),
        ("[" * 100_000, "nest"),
        ("[" * 21 + "]" * 21, "nested deeper than the limit"),
        (DEEP_BY_ALIAS, "nested deeper than the limit"),
        (LAUGHS, "the limit is 500,000"),
        ("#" * 5_000_000, "larger than the limit"),
        (b"a: \xe9", "save it as UTF-8"),
    ],
    ids=range(10),
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "f")


PIECES = [*"[]{}:,-?|>'\"#%@\n\t ", "<<", "&a ", "*a", "!", ": ", "- ", "a", "1", "1e999", "---"]


@settings(max_examples=300)
@given(st.binary() | st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_content_or_an_input_error(text):
    with suppress(InputError):
        parse_yaml(text, "f")


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(allow_nan=False)
        | st.sampled_from(["1e-7", "NO", "<<", "", "1_000", "~"]) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("ab1."), inner),
        max_leaves=8,
    )
)  # fmt: skip
def test_what_is_written_reads_back(content):
    assert parse_yaml(dump_yaml(content), "f").content == content


def test_a_number_keeps_its_spelling_where_text_is_wanted():
    class Named(Settings):
        labels: list[str]
        tol: float

    content = parse_yaml("labels: [47e91820, 1.10, 1e3, 7]\ntol: 1e-7", "f").content
    for each in (content, parse_yaml(dump_yaml(content), "f").content):
        assert dict(validated(Named, each)) == {
            "labels": ["47e91820", "1.10", "1e3", "7"],
            "tol": 1e-7,
        }


def test_pyyaml_without_its_c_parser():
    program = (
        "import sys; sys.modules['yaml._yaml'] = None; from lfnet.yaml_file import parse_yaml; "
        "assert parse_yaml('a: [NO, 1e-7]', 'f').content == {'a': ['NO', 1e-7]}"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
