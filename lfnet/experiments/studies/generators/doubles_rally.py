"""A simulated stand-in for the tennis clip of the second paper's Example 7."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from lfnet.errors import InputError
from lfnet.experiments.studies.generators.sparse_network import link_list, random_inputs, respond
from lfnet.experiments.study import DomainSettings, Generator, Sample
from lfnet.series.series import Series

_PLAYERS = ["near_left", "near_right", "far_left", "far_right"]
_ORDER = 2


class DoublesRally(Generator):
    """Four simulated players, each a node with an x and a y, who react only to their opponents.

    Each follows the facing opponent across the court and backs away when that one advances, and
    does the same, less, for the other. The input is the spot that a player makes for.

    moves: how often each coordinate of that spot changes.
    inertia: the share of a player's position that carries over a frame. Model (1) has none.
    wobble: the standard deviation of a player's own random motion, in metres a frame.
    """

    samples: int = Field(230, ge=30)
    moves: int = Field(3, ge=0, le=20)
    inertia: float = Field(0.0, ge=0, lt=1)
    wobble: float = Field(0.1, ge=0)

    def check(self, problem: str, domain: DomainSettings | None) -> None:
        if problem != "network":
            raise InputError("this generator needs `problem: network`")

    def generate(
        self, rng: np.random.Generator, problem: str, domain: DomainSettings | None
    ) -> Sample:
        attention = np.kron([[0, 1], [1, 0]], [[0.55, 0.3], [0.3, 0.55]])
        delays = rng.dirichlet(np.ones(_ORDER), attention.shape).transpose(2, 0, 1)
        filters = (1 - self.inertia) * np.kron(attention * delays, np.eye(2))
        filters[0] += self.inertia * np.eye(8)
        inputs = (1 - self.inertia) * random_inputs(rng, self.samples, 8, self.moves, _ORDER)
        values = respond(filters, inputs + self.wobble * rng.normal(size=inputs.shape))
        names = tuple(f"{player}_{axis}" for player in _PLAYERS for axis in "xy")
        return Sample(
            series=replace(Series.of(values, names), owners=tuple(np.repeat(_PLAYERS, 2).tolist())),
            links=link_list(attention > 0, _PLAYERS),
            order=_ORDER,
            extras={"inputs": inputs, "teams": {name: name.split("_")[0] for name in _PLAYERS}},
        )
