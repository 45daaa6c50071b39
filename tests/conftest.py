import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("lfnet", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("lfnet")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not in the repository."""
    folder = os.environ.get("LFNET_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set LFNET_TEST_DATA to a folder of the public data sets")
    return Path(folder)
