"""Numbers as people write them: markers of empty cells, decimal commas, thousands, signs."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lfnet.arrays import Floats, Mask
from lfnet.errors import InputError

MARKERS = frozenset(
    {"", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "...", "?", "*", ":", "\\n"}
    | {"na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "nd", "n.d.", "n/d", "nc", "nr"}
    | {"null", "none", "nil", "missing", "no data"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)

_DECORATION = "[\\s\"'%$€£¥\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\u202f\u2009]"
_PLAIN = r"^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|(?i:inf|infinity))$"
_ANY_NUMBER = re.compile(
    r"""[-+(\u2212]?[$€£¥]?\ ?[-\u2212]?
    (\d+(([.,]\d{2,3})*[.,]\d{3}|([\s'\u2019]\d{3})+)?([.,]\d+|\.)?|[.,]\d+|inf|infinity)
    (e[-+\u2212]?\d+)?
    \s?[%$€£¥]?[-)]?""",
    re.VERBOSE | re.IGNORECASE,
)
# A statistical office's mark on a value: 12.3 p for provisional, 12.3 (e), 12.3*
FLAG = r"([\d:])( [bcdefnprsuz]{1,3}| ?\*{1,3}| ?[(\[][A-Za-z][)\]])\s*$"
_OTHER = {".": ",", ",": "."}
_TRUTH = {"true": "1", "false": "0"}
_SWITCHES = (("off", "on"), ("no", "yes"))
_UNIT = re.compile(r"(?<=\d)(?: [^\W\d][^\s.,:]{0,7}| ?°[CFK]?)$")


def is_number(cell: str) -> bool:
    """Whether a stripped cell is a number in some convention."""
    return len(cell) < 100 and bool(_ANY_NUMBER.fullmatch(unicodedata.normalize("NFKC", cell)))


def unflagged(cell: str) -> str:
    """A cell without its `FLAG`."""
    return re.sub(FLAG, r"\1", cell)


def without_words(text: pa.Array) -> pa.Array:
    """A column of ON and OFF as 1 and 0, and numbers without a unit that every one carries."""
    text = pc.utf8_trim_whitespace(text)
    lower = pc.ascii_lower(text)
    given = pc.invert(pc.is_in(lower.fill_null(""), pa.array(MARKERS, text.type)))
    if not len(cells := text.filter(given)):
        return text
    for states in _SWITCHES:
        state = pc.index_in(lower, pa.array(states, text.type))
        if not state.filter(given).null_count and len(state.drop_null().unique()) == 2:
            return state.cast(text.type)
    unit = _UNIT.search(cells[0].as_py())
    if unit and pc.all(pc.ends_with(cells, unit[0])).as_py():
        return pc.replace_substring(text, unit[0], "")
    return text


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that the numbers among `cells` prove, if any do."""
    numbers = pa.array([cell for cell in cells if is_number(cell)], pa.string())
    return _proven_mark(_undecorated(numbers))


def parse_numbers(
    text: pa.Array, decimal: str | None, markers: Iterable[str] = ()
) -> tuple[Floats, Mask]:
    """The numbers in a column of text, and which cells hold something else. Both are NaN there.

    `decimal` is the table's decimal mark. It settles cells such as 1,234 when no other cell of
    the column does.
    """
    if pc.min(lengths := pc.binary_length(text)).as_py() == 0:
        text = pc.if_else(pc.equal(lengths, 0), None, text)
    with suppress(pa.ArrowInvalid):
        if len(text) > 10_000:  # a cast that fails is slow, so try it on a few cells
            _parse_plain(text[:1000], decimal or ".")
        return _parse_plain(text, decimal)
    text = pc.utf8_trim(text, ' \t\r\n"\x00\N{NO-BREAK SPACE}')
    empty = pa.array([*MARKERS, *(marker.lower() for marker in markers)], text.type)
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), empty), None, text)
    with suppress(pa.ArrowInvalid):
        return _parse_plain(text, decimal)
    distinct = pc.dictionary_encode(text)
    values = _cast(pc.take(_plain_spelling(distinct.dictionary, decimal), distinct.indices))
    return values, np.isnan(values) & text.is_valid().to_numpy(zero_copy_only=False)


def _parse_plain(text: pa.Array, decimal: str | None) -> tuple[Floats, Mask]:
    """The quick way, for a column with nothing but digits, signs and the decimal mark."""
    if decimal == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            raise pa.ArrowInvalid
        text = pc.replace_substring(text, ",", ".")
    values = _cast(text)
    if decimal is None and (values >= 100).any() and (values != values.round()).any():
        _refuse_doubtful_point(text)
    return values, np.zeros(len(text), dtype=bool)


def _refuse_doubtful_point(text: pa.Array) -> None:
    """Among numbers such as 869, a point before exactly three digits may mark thousands."""
    pointed = text.filter(pc.match_substring(text, "."))
    if 0 < len(pointed) < len(text) - text.null_count and _proven_mark(text) is None:
        raise _doubt("point", pointed)


def _doubt(mark: str, cells: pa.Array) -> InputError:
    return InputError(
        f"the {mark} in {cells[0].as_py()!r} may mark decimals or thousands; "
        "give --decimal , or --decimal ."
    )


def _cast(text: pa.Array) -> Floats:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)


def _undecorated(text: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(text, _DECORATION, "")
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    return pc.replace_substring_regex(text, r"^\((.+)\)$|^([^-]+)-$", r"-\1\2")


def _plain_spelling(text: pa.Array, decimal: str | None) -> pa.Array:
    """Each cell as a program would write it, or null if it is not a number."""
    cells = [unicodedata.normalize("NFKC", cell) for cell in text.to_pylist()]
    cells = [_TRUTH.get(cell.lower(), cell) for cell in cells]
    text = _undecorated(pa.array([cell if is_number(cell) else None for cell in cells], text.type))
    mark = _proven_mark(text) or decimal
    if mark is None and len(doubtful := text.filter(pc.match_substring(text, ","))):
        raise _doubt("comma", doubtful)
    mark = mark or "."
    ungrouped = pc.replace_substring(text, _OTHER[mark], "")
    text = pc.if_else(pc.match_substring_regex(text, _grouped(mark)), ungrouped, text)
    readable = pc.invert(pc.match_substring(text, _OTHER[mark]))
    text = pc.replace_substring(text, ",", ".")
    return pc.if_else(pc.and_(readable, pc.match_substring_regex(text, _PLAIN)), text, None)


def _grouped(mark: str) -> str:
    """The pattern of a number with thousands, where `mark` is the decimal mark."""
    return (
        rf"^[-+]?[1-9]\d{{0,2}}([{_OTHER[mark]}]\d{{2,3}})*[{_OTHER[mark]}]\d{{3}}([{mark}]\d*)?$"
    )


def _proven_mark(text: pa.Array) -> str | None:
    """The mark under which more cells make sense."""
    votes = {}
    for mark in _OTHER:
        plain = rf"^[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)?$"
        votes[mark] = pc.sum(pc.match_substring_regex(text, f"{plain}|{_grouped(mark)}")).as_py()
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)
