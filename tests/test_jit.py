"""Each process imports a small package whose kernel calls one in another file."""

import subprocess
import sys

import pytest

FILES = {
    "__init__.py": "",
    "sizes.py": "OFFSET = 100\n",
    "inner.py": "from lfnet.jit import kernel\n@kernel\ndef inner(x):\n    return x + 1\n",
    "outer.py": (
        "from lfnet.jit import kernel\nfrom toy.inner import inner\nfrom toy.sizes import OFFSET\n"
        "@kernel\ndef outer(x):\n    return inner(x) + OFFSET\n"
    ),
}
CALL = "from toy.outer import outer; print(outer(1), len(outer.stats.cache_hits))"
FULL_DISK = (
    "from numba.core.caching import IndexDataCacheFile as File\n"
    "def fail(*arguments): raise OSError(28, 'No space left on device')\n"
    "File._save_data = fail\n"
)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text)
    return tmp_path / "toy"


def call(toy, before=""):
    """The kernel's answer, and whether it came from the cache."""
    command = [sys.executable, "-B", "-c", before + CALL]
    answer, hits = subprocess.check_output(command, cwd=toy.parent).split()
    return int(answer), bool(int(hits))


def test_edits_in_other_files_are_compiled_even_after_a_full_disk(toy):
    assert call(toy) == (102, False)
    (toy / "inner.py").write_text(FILES["inner.py"].replace("+ 1", "+ 2"))
    assert call(toy, FULL_DISK) == (103, False)
    assert call(toy) == (103, False)
    (toy / "sizes.py").write_text("OFFSET = 200\n")
    assert call(toy) == (203, False)


def test_cut_files_are_compiled_again_and_mended(toy):
    call(toy)
    for pattern in ("outer*.nbi", "inner*.nbc"):
        (path,) = toy.parent.rglob(pattern)
        path.write_bytes(path.read_bytes()[:50])
    assert call(toy) == (102, False)
    assert call(toy) == (102, True)
