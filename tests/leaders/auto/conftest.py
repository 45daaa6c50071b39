import pytest

from lfnet.leaders.auto.fit import fit_auto
from lfnet.leaders.options import LeaderOptions
from lfnet.reading.prepare import as_series


@pytest.fixture
def fit():
    """The default fit of a table or series, with options as keywords."""

    def run(data, groups=None, **options):
        return fit_auto(as_series(data, groups=groups), LeaderOptions(**options))

    return run
