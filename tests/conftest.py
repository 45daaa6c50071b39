import os
import socket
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


@pytest.fixture(autouse=True, scope="session")
def no_downloads():
    """Downloads go to a loopback port that is ours and refuses them."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("LFNET_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield
