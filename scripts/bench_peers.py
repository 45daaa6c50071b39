"""Compare the default fits with PCMCI, PCMCI+, VARLiNGAM and Granger tests.

    python scripts/bench_peers.py DATA

DATA holds one folder a set, each with `series.csv` (time first, an optional `run` column) and
`truth.csv` (`source`, `target`). Needs the `bench` extra. Times are CPU seconds on one thread.
The other tools take minutes, so their rows in the output file are kept unless `--again` is given.
"""

import argparse
import signal
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import lingam
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_limits
from tigramite.data_processing import DataFrame as TigramiteData
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import lfnet

# The order that the other tools are given, by the start of a set's name. lfnet is given none.
ORDERS = {"dream4": 1, "finance": 3, "irma": 2, "netsim": 2, "platoon_6cars": 2}
LIMIT_SECONDS = 100
LEADER_SET = "leaders_30x300"


@dataclass(frozen=True)
class Case:
    """runs: one (samples, signals) array a recording. truth: square, sources down the rows.

    With `same_time`, links within one sample count and direction is not scored.
    """

    name: str
    runs: list[np.ndarray]
    truth: np.ndarray
    order: int
    same_time: bool = False

    @property
    def first_lag(self):
        return 0 if self.same_time else 1


def read_cases(data):
    for folder in sorted(data.iterdir()):
        for kind, order in ORDERS.items():
            if folder.name.startswith(kind):
                table = pd.read_csv(folder / "series.csv", index_col=0)
                labels = table.pop("run") if "run" in table else np.zeros(len(table))
                runs = [run.to_numpy() for _, run in table.groupby(np.asarray(labels))]
                links = pd.read_csv(folder / "truth.csv")
                truth = adjacency(links, table.columns)
                yield Case(folder.name, runs, truth, order, same_time=kind == "netsim")


def adjacency(links, names):
    counts = pd.crosstab(links["source"], links["target"])
    return counts.reindex(index=names, columns=names, fill_value=0).to_numpy() > 0


def leader_case(signals=30, leaders=4, samples=300, order=2, snr_db=10):
    """White leaders, and followers that are noisy filtered sums of them."""
    rng = np.random.default_rng(0)
    sources = rng.normal(size=(samples + order, leaders))
    taps = rng.normal(size=(order + 1, leaders, signals - leaders))
    clean = sum(sources[order - lag :][:samples] @ taps[lag] for lag in range(order + 1))
    noise = rng.normal(size=clean.shape) * clean.std(axis=0) * 10 ** (-snr_db / 20)
    truth = np.zeros((signals, signals), dtype=bool)
    truth[:leaders, leaders:] = True
    return Case(LEADER_SET, [np.hstack([sources[order:], clean + noise])], truth, order)


# Each tool returns a score for every ordered pair, and the pairs that it reports as links.


def _tigramite(case):
    data = TigramiteData(dict(enumerate(case.runs)), analysis_mode="multiple")
    return PCMCI(data, ParCorr())


def _tigramite_answer(found, case):
    linked = np.isin(found["graph"], ["-->", "o-o", "x-x"])[..., case.first_lag :]
    return np.abs(found["val_matrix"][..., case.first_lag :]).max(axis=2), linked.any(axis=2)


def pcmci(case):
    found = _tigramite(case).run_pcmci(tau_min=case.first_lag, tau_max=case.order)
    return _tigramite_answer(found, case)


def pcmciplus(case):
    return _tigramite_answer(_tigramite(case).run_pcmciplus(tau_max=case.order), case)


def varlingam(case):
    """It takes one recording, so runs are stacked."""
    values = np.vstack(case.runs)
    model = lingam.VARLiNGAM(lags=case.order, random_state=0)
    model.fit((values - values.mean(axis=0)) / values.std(axis=0))
    scores = np.abs(model.adjacency_matrices_[case.first_lag :]).max(axis=0).T
    return scores, scores > 0


def granger(case):
    """F-tests at the 5% level, each given the past of all the other signals."""
    order, signals = case.order, len(case.truth)
    past = np.vstack([sm.tsa.lagmat(run, order, trim="both") for run in case.runs])
    present = np.vstack([run[order:] for run in case.runs])
    design = sm.add_constant(past, prepend=False)
    picks = np.eye(design.shape[1])[:-1]
    statistics, levels = np.zeros((2, signals, signals))
    for target in range(signals):
        fit = sm.OLS(present[:, target], design).fit()
        for source in range(signals):
            test = fit.f_test(picks[source::signals])
            statistics[source, target], levels[source, target] = test.fvalue, test.pvalue
    return statistics, levels < 0.05


def _tables(case):
    return [pd.DataFrame(run).rename(columns=str) for run in case.runs]


def lfnet_network(case):
    fit = lfnet.fit_network(_tables(case), same_time=case.same_time)
    return fit.scores.to_numpy(), adjacency(fit.edges, fit.scores.index)


def lfnet_leaders(case):
    tables = _tables(case)
    linked = adjacency(lfnet.fit_leaders(tables).edges, tables[0].columns)
    return linked.astype(float), linked


class OutOfTime(BaseException):
    """Not an `Exception`, so that no tool's own handler swallows it."""


def _stop(*_):
    raise OutOfTime


def timed(tool, case):
    """The tool's answer and its CPU time: for a quick tool, the median of five calls."""
    seconds = []
    signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, LIMIT_SECONDS)
    try:
        while len(seconds) < 5 and sum(seconds) < 2:
            start = time.process_time()
            answer = tool(case)
            seconds.append(time.process_time() - start)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return answer, float(np.median(seconds))


def accuracy(scores, linked, case):
    truth, pairs = case.truth, ~np.eye(len(case.truth), dtype=bool)
    if case.same_time:
        truth, linked, scores = truth | truth.T, linked | linked.T, np.fmax(scores, scores.T)
        pairs = np.triu(pairs)
    return {
        "aupr": average_precision_score(truth[pairs], scores[pairs]),
        "auroc": roc_auc_score(truth[pairs], scores[pairs]),
        "f1": f1_score(truth[pairs], linked[pairs]),
    }


def measure(method, tool, case):
    row = {"set": case.name, "signals": len(case.truth), "method": method}
    try:
        answer, seconds = timed(tool, case)
    except OutOfTime:
        return row | {"cpu_s": LIMIT_SECONDS, "status": "timeout"}
    except ValueError as error:
        return row | {"status": f"error: {str(error).split('.')[0]}"}
    return row | accuracy(*answer, case) | {"cpu_s": seconds, "status": "ok"}


def summary(table):
    """lfnet beside the best other tool, taken set by set and measure by measure."""
    ours = table[table["method"] == "lfnet"].set_index("set")
    others = table[table["method"] != "lfnet"]
    best = others.groupby("set")[["aupr", "f1"]].max()
    seconds = others.pivot(index="set", columns="method", values="cpu_s")
    speedups = seconds[["pcmci", "pcmciplus"]].div(ours["cpu_s"], axis=0).add_prefix("times_")
    joined = ours[["aupr", "f1", "cpu_s"]].join(best.add_prefix("best_other_")).join(speedups)
    accuracies = ["aupr", "f1", "best_other_aupr", "best_other_f1"]
    joined.loc["mean of the networks"] = joined.drop(LEADER_SET)[accuracies].mean()
    return joined


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--out", type=Path, default=Path("results/benchmarks/peers.csv"))
    parser.add_argument("--again", action="store_true", help="measure the other tools again too")
    arguments = parser.parse_args()

    rivals = {tool.__name__: tool for tool in (granger, pcmci, pcmciplus, varlingam)}
    work = [(case, rivals | {"lfnet": lfnet_network}) for case in read_cases(arguments.data)]
    work.append((leader_case(), {"pcmciplus": pcmciplus, "lfnet": lfnet_leaders}))
    rows = {}
    if arguments.out.exists() and not arguments.again:
        kept = pd.read_csv(arguments.out).to_dict("records")
        rows = {(row["set"], row["method"]): row for row in kept}
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    for case, tools in work:
        for method, tool in tools.items():
            if method == "lfnet" or (case.name, method) not in rows:
                rows[case.name, method] = measure(method, tool, case)
                table = pd.DataFrame([rows[key] for key in sorted(rows)])
                table.to_csv(arguments.out, index=False, float_format="%.4g")
    print(summary(table).to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
