import pytest

import lfnet
from tests.planted import pair

DEFAULT = "default: {type: box, lower: -1, upper: 1}\n"


def fit_with(text, tmp_path, **options):
    (tmp_path / "domain.yaml").write_text(text)
    settings = {"max_leaders": 1, "method": "exact", "target": "b"} | options
    return lfnet.fit_leaders(pair(), domain=tmp_path / "domain.yaml", **settings)


@pytest.mark.parametrize(
    "entry",
    [
        "type: ball, center: [0, 0, 0.4], radius: 1e-1",
        "type: ball, radius: 0.5, center: [0, 0, 0]",
        "type: box, lower: 0, upper: [0, 0, 0.5]",
        "type: ellipsoid, shape: [[0, 0, 0], [0, 0, 0], [0, 0, 0.25]]",
    ],
)
def test_an_exception_bounds_its_own_pair(entry, tmp_path):
    fit = fit_with(f"{DEFAULT}pairs:\n  - {{source: a, target: b, {entry}}}", tmp_path)
    assert fit.filters["coefficient"].tolist() == pytest.approx([0, 0, 0.5], abs=0.02)


def test_an_exception_leaves_the_reverse_pair_alone(tmp_path):
    text = DEFAULT + "pairs: [{source: b, target: a, type: ball, radius: 0}]"
    assert fit_with(text, tmp_path, order=2).filters["coefficient"].max() > 0.75


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("{source: aa, target: b, type: ball, radius: 1}", "line 3.*did you mean 'a'"),
        ("{source: a, target: b, type: bal, radius: 1}", "line 3.*did you mean 'ball'"),
        ("{source: a, target: b, type: ball, radios: 1}", "line 3.*did you mean 'radius'"),
        ("{source: a, target: b, type: ball}", "line 3.*`radius`"),
        ("{source: a, target: b, type: box, lower: 0, upper: 1, radius: 1}", "line 3.*`upper`"),
        ("{source: a, target: b, type: box, lower: 1, upper: 0}", "line 3.*lower bound"),
        ("{source: a, target: b, type: box, lower: low, upper: 0}", "line 3.*number"),
        ("{source: a, target: b, type: ball, center: [0, 1], radius: 1}", "line 3.*2 taps"),
        ("{source: a, target: a, type: ball, radius: 1}", "line 3.*itself"),
        ("&p {source: a, target: b, type: ball, radius: 1}\n  - *p", "listed twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(pairs, message, tmp_path):
    with pytest.raises(lfnet.InputError, match=rf"domain\.yaml.*{message}"):
        fit_with(f"{DEFAULT}pairs:\n  - {pairs}", tmp_path, order=2)
