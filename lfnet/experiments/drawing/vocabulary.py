"""The names that a spec's figures and tables may use, so that a misspelt one is refused."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from lfnet.errors import unknown
from lfnet.experiments.catalog import GENERATORS, PROBLEMS, RECORDINGS
from lfnet.experiments.specs.spec import Spec
from lfnet.experiments.study import DomainSettings
from lfnet.settings import at


@dataclass(frozen=True)
class Vocabulary:
    """What a spec's figures and tables may name. With a user's method, any metric may appear.

    signals: None if they are not known before the run.
    """

    keys: Collection[str]
    labels: Collection[str]
    metrics: Collection[str]
    any_metric: bool = False
    signals: Collection[str] | None = None

    @classmethod
    def of(cls, spec: Spec, names: Collection[str]) -> Self:
        """The spec's own keys, labels and metrics, given or not, and these further `names`."""
        sources = [
            GENERATORS.get(str(spec.data.get("generator"))),
            *(RECORDINGS.get(key) for key in spec.data),
        ]
        parts = {
            "data": [
                *spec.data,
                *(key for entry in sources if entry for key in entry.load().model_fields),
            ],
            "domain": DomainSettings.model_fields,
            "methods": [
                *PROBLEMS[spec.problem].load().method.model_fields,
                *(key for method in spec.methods for key in method),
            ],
        }
        keys = [f"{part}.{key}" for part, inner in parts.items() for key in inner]
        return cls(
            keys=["method", *spec.axes, *names, *keys],
            labels=[*(method["label"] for method in spec.methods), *names],
            metrics=[*spec.known_metrics, *names],
        )

    def check_keys(self, field: str, keys: Iterable[str | None]) -> None:
        _check(field, "key", keys, self.keys)

    def check_labels(self, field: str, labels: Iterable[str | None]) -> None:
        _check(field, "method label", labels, self.labels)

    def check_signals(self, field: str, names: Iterable[str]) -> None:
        if self.signals is not None:
            _check(field, "signal", names, self.signals)

    def check_metrics(self, field: str, metrics: Iterable[str | None]) -> None:
        _check(field, "metric", [] if self.any_metric else metrics, self.metrics)

    def check_names(self, field: str, names: Iterable[str]) -> None:
        """Keys, labels or metrics."""
        names = [name for name in names if "." in name or not self.any_metric]
        _check(field, "name", names, [*self.keys, *self.labels, *self.metrics])


def _check(field: str, kind: str, names: Iterable[str | None], known: Collection[str]) -> None:
    for name in names:
        if name is not None and name not in known:
            with at(field):
                raise unknown(kind, name, dict.fromkeys(known))
