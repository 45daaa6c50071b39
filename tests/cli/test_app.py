import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from lfnet.cli.app import COMMANDS, main


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from lfnet.cli.app import COMMANDS, main\n"
        "assert not any(main([*name, '--help']) for name in [[], *zip(COMMANDS)])\n"
        "heavy = {'numpy', 'pandas', 'numba', 'cvxpy', 'matplotlib'} & set(sys.modules)\n"
        "assert not heavy, heavy"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(name in done.stdout for name in COMMANDS)
    assert not re.search(r"<(bool|str|Path|list)", done.stdout)


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"lfnet {version('lfnet')}\n"


def test_a_misspelt_command_gets_one_line(capsys):
    assert main(["fitt"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    ("error", "status"), [(OSError, 1), (KeyError, 1), (KeyboardInterrupt, 130)]
)
def test_other_failures_are_not_bad_input(error, status, monkeypatch, capsys):
    def fail(*arguments, **keywords):
        raise error("the cause")

    monkeypatch.delenv("LFNET_DEBUG", raising=False)
    monkeypatch.setattr("lfnet.reading.read.read_series", fail)
    assert main(["fit", "data.csv"]) == status
    assert status == 130 or "the cause" in capsys.readouterr().err
