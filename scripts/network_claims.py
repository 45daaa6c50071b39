"""What the second paper's claims need beyond a metric."""

import pandas as pd

EVENT_DAYS = 3

# The points of configs/_lambda_grid.yaml, by their row in a table.
LAMBDAS = {
    "Raw, the paper's rule": {"standardize": False, "jump_penalty": "paper"},
    "Raw, 0.5": {"standardize": False, "jump_penalty": 0.5},
    "Raw, 50": {"standardize": False, "jump_penalty": 50},
    "Standardised, the paper's rule": {"standardize": True, "jump_penalty": "paper"},
    "Standardised, 0.1": {"standardize": True, "jump_penalty": 0.1},
    "Standardised, 0.5": {"standardize": True, "jump_penalty": 0.5},
    "Standardised, 2.5": {"standardize": True, "jump_penalty": 2.5},
}
USUAL = LAMBDAS["Standardised, 0.5"]


def beside_cols(run, metric, **where):
    """`paired`, averaged over the noise bounds. COLS has none, so each of its fits counts once."""
    return run.paired(metric, **where).groupby([run.key("same_time"), run.key("order")]).mean()


def _by_setting(run, detail, holds, method, **where):
    points = run.pick(run.results.detail("nodes"), method, **where)["point"].unique()
    rows = run.pick(run.results.detail(detail), method)
    return pd.Series([bool(holds(rows[rows["point"] == point])) for point in points])


def linked(run, signal, partner, rank, method, **where):
    """`partner` is among the `rank` strongest of `signal`'s neighbours, in either direction."""

    def holds(edges):
        ends = edges.sort_values("strength", ascending=False)[["source", "target"]]
        neighbours = ends[(ends == signal).any(axis=1)].stack().unique()
        return partner in [name for name in neighbours if name != signal][:rank]

    return _by_setting(run, "edges", holds, method, **where)


def jumps_at(run, signal, dates, rank, method, **where):
    """Each date is near one of the `rank` largest jumps of `signal`'s input."""

    def holds(levels):
        steps = levels[levels["signal"] == signal].set_index("time")["level"].diff().abs()
        times = pd.to_datetime(steps[steps > 0].nlargest(rank).index)
        return all((abs(times - pd.Timestamp(date)).days <= EVENT_DAYS).any() for date in dates)

    return _by_setting(run, "levels", holds, method, **where)
