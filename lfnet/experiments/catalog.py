"""Everything that a spec can name. The validator, the JSON Schema and `lfnet list` read this."""

from pathlib import Path

from lfnet.registry import Entry, Registry


def _entry(path: str, summary: str) -> Entry:
    return Entry(f"lfnet.experiments.{path}", summary)


# `problem:`, each a `Study`.
PROBLEMS = Registry(
    "problem",
    single=_entry("studies.leaders:LeaderStudy", "The leaders of one target signal"),
    shared=_entry("studies.leaders:LeaderStudy", "One set of leaders for all signals"),
    network=_entry("studies.networks:NetworkStudy", "A sparse network with unknown inputs"),
)

# `data: {generator: NAME}`, each a `Generator`.
GENERATORS = Registry(
    "generator",
    leader_follower=_entry(
        "studies.generators.leader_follower:LeaderFollower",
        "Leaders, and followers with filters in domains",
    ),
    scenario=_entry(
        "studies.generators.scenarios:Scenario", "Smooth, delayed, price-like and null cases"
    ),
    habits=_entry(
        "studies.generators.habits:Habits", "Cycles, trends, skew, outliers and planted curves"
    ),
    lorenz96=_entry("studies.generators.lorenz96:Lorenz96", "A chaotic ring with product terms"),
    sparse_network=_entry(
        "studies.generators.sparse_network:SparseNetwork",
        "A sparse graph with jumps, noise and weak links",
    ),
    doubles_rally=_entry(
        "studies.generators.doubles_rally:DoublesRally", "Four simulated tennis players"
    ),
)

# `data: {KEY: ...}`, each a `Recording` with a field of that name.
RECORDINGS = Registry(
    "source of data",
    file=_entry("studies.sample_files:DataFile", "A table on disk"),
    dataset=_entry("studies.datasets.public_data:PublicData", "A public data set, by name"),
)

# `figures: [{kind: NAME}]`, each a `Picture`.
FIGURES = Registry(
    "kind of figure",
    curves=_entry("drawing.curves:Curves", "A metric against a swept key, with error bands"),
    heatmap=_entry("drawing.heatmap:Heatmap", "A metric over two swept keys: a phase transition"),
    convergence=_entry("drawing.convergence:Convergence", "Each solver's gap against time"),
    graphs=_entry("drawing.network_pictures:Graphs", "The true network beside each method's"),
    inputs=_entry("drawing.network_pictures:Inputs", "Recovered inputs over time"),
    events=_entry("drawing.network_pictures:Events", "When each signal's input jumps"),
)


# Inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_specs() -> dict[str, Path]:
    """The specs that ship with lfnet. Those whose names start with `_` are only to be extended."""
    return {path.stem: path for path in sorted(BUNDLED.glob("[!_]*.yaml"))}
