"""Compare the default fits with PCMCI, PCMCI+, VARLiNGAM and Granger tests.

    python scripts/bench_peers.py [simulated] [nonlinear] [public --data DATA]

DATA holds one folder a set, each with `series.csv` (time first, an optional `run` column) and
`truth.csv` (`source`, `target`). Needs the `bench` extra. Times are CPU seconds on one thread.
"""

import signal
import warnings
from dataclasses import dataclass
from pathlib import Path

import lingam
import numpy as np
import pandas as pd
import statsmodels.api as sm
from measuring import command_line, cpu_time, record
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_limits
from tigramite.data_processing import DataFrame as TigramiteData
from tigramite.independence_tests.gpdc import GPDC
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import lfnet
from lfnet.experiments.studies.generators.habits import Habits
from lfnet.experiments.studies.generators.lorenz96 import Lorenz96
from lfnet.experiments.studies.generators.scenarios import Scenario
from lfnet.experiments.studies.generators.sparse_network import SparseNetwork

# The order that the other tools are given, by the start of a set's name. lfnet is given none.
ORDERS = {"dream4": 1, "finance": 3, "irma": 2, "netsim": 2, "platoon_6cars": 2}
ORDERS |= dict.fromkeys(["danube_gauges", "rivers_flood", "web_server"], 3)
LIMIT_SECONDS, NONLINEAR_LIMIT_SECONDS = 100, 600


@dataclass(frozen=True)
class Case:
    """runs: one (samples, signals) array a recording. truth: square, sources down the rows.

    With `same_time`, links within one sample count and direction is not scored.
    table: the file as lfnet reads it. The other tools get its empty cells interpolated.
    """

    name: str
    runs: list[np.ndarray]
    truth: np.ndarray
    order: int
    same_time: bool = False
    table: pd.DataFrame | None = None

    @property
    def first_lag(self):
        return 0 if self.same_time else 1


def read_cases(data):
    for folder in sorted(data.iterdir()):
        for kind, order in ORDERS.items():
            if folder.name.startswith(kind):
                table = lfnet.read_series(folder / "series.csv")
                signals = table.drop(columns="run", errors="ignore")
                labels = np.asarray(table.get("run", np.zeros(len(table))))
                filled = signals.reset_index(drop=True).interpolate(limit_direction="both")
                runs = [run.to_numpy() for _, run in filled.groupby(labels)]
                truth = adjacency(pd.read_csv(folder / "truth.csv"), signals.columns)
                yield Case(folder.name, runs, truth, order, kind == "netsim", table)


def adjacency(links, names):
    counts = pd.crosstab(links["source"], links["target"])
    return counts.reindex(index=names, columns=names, fill_value=0).to_numpy() > 0


def simulated_case(name, generator, problem, seed):
    sample = generator.generate(np.random.default_rng(seed), problem, None)
    truth = adjacency(sample.links, list(sample.series.names))
    return Case(
        name, [sample.series.values], truth, sample.order or max(sample.links.get("lag", [1]))
    )


# Each tool returns a score for every ordered pair, and the pairs that it reports as links.


def _tigramite(case, test=ParCorr):
    data = TigramiteData(dict(enumerate(case.runs)), analysis_mode="multiple")
    return PCMCI(data, test())


def _tigramite_answer(found, case):
    linked = np.isin(found["graph"], ["-->", "o-o", "x-x"])[..., case.first_lag :]
    return np.abs(found["val_matrix"][..., case.first_lag :]).max(axis=2), linked.any(axis=2)


def pcmci(case):
    found = _tigramite(case).run_pcmci(tau_min=case.first_lag, tau_max=case.order)
    return _tigramite_answer(found, case)


def gpdc(case):
    """PCMCI with Gaussian process regression and distance correlation."""
    return _tigramite_answer(_tigramite(case, GPDC).run_pcmci(tau_min=1, tau_max=case.order), case)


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
    if case.table is not None:
        return [case.table]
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


def timed(tool, case, limit):
    """The tool's answer and its CPU time: for a quick tool, the median of five calls."""
    signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, limit)
    try:
        seconds, answer = cpu_time(lambda: tool(case))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return answer, cpu_time(lambda: tool(case), repeats=5)[0] if seconds < 1 else seconds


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
    limit = NONLINEAR_LIMIT_SECONDS if tool is gpdc else LIMIT_SECONDS
    try:
        answer, seconds = timed(tool, case, limit)
    except OutOfTime:
        return row | {"cpu_s": limit, "status": "timeout"}
    except ValueError as error:
        return row | {"status": f"error: {str(error).split('.')[0]}"}
    return row | accuracy(*answer, case) | {"cpu_s": seconds, "status": "ok"}


NETWORK_TOOLS = {tool.__name__: tool for tool in (granger, pcmci, pcmciplus, varlingam)}
NETWORK_TOOLS["lfnet"] = lfnet_network


def race(case, tools):
    for method, tool in tools.items():
        yield measure(method, tool, case)


def simulated_rows(arguments):
    case = simulated_case("4 leaders, 30 by 300", Scenario(), "shared", arguments.seed)
    yield from race(case, {"pcmciplus": pcmciplus, "lfnet": lfnet_leaders})
    for nodes, samples in (25, 500), (50, 1000):
        generator = SparseNetwork(nodes=nodes, samples=samples, disturbance=1)
        name = f"sparse network, {nodes} by {samples}"
        yield from race(simulated_case(name, generator, "network", arguments.seed), NETWORK_TOOLS)


def nonlinear_rows(arguments):
    tables = {
        "U-shaped links, 5 by 500": Habits(shape="u", signals=5, samples=500),
        "Lorenz-96, 10 by 500": Lorenz96(signals=10, forcing=40),
    }
    for name, generator in tables.items():
        case = simulated_case(name, generator, "network", arguments.seed)
        yield from race(case, {"pcmci": pcmci, "gpdc": gpdc, "lfnet": lfnet_network})


def public_rows(arguments):
    for case in read_cases(arguments.data):
        yield from race(case, NETWORK_TOOLS)


PARTS = {"simulated": simulated_rows, "nonlinear": nonlinear_rows, "public": public_rows}


def main():
    parser = command_line(__doc__, PARTS)
    parser.add_argument("--data", type=Path, help="without it, the public sets are left out")
    arguments = parser.parse_args()
    warm = simulated_case("", SparseNetwork(disturbance=1), "network", 0)
    lfnet_network(warm)  # compile, or load from the cache
    for part in arguments.parts:
        if part != "public" or arguments.data:
            record(f"peers_{part}", PARTS[part](arguments), arguments.out)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
