"""The base of every kind of figure. A kind is a subclass, and one line of `catalog.FIGURES`."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from lfnet.experiments.drawing.subset import Subset
from lfnet.experiments.results.reader import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Picture(Subset, ABC):
    """An entry of `figures:`, saved as NAME.png and NAME.pdf."""

    @abstractmethod
    def draw(self, results: Results) -> "Figure":
        """Draw from `results.summary`, `.trials` and `.detail(NAME)`, which are the CSVs."""
