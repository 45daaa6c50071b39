"""`lfnet data get`, against a server on the loopback interface."""

import hashlib
import shutil
import socket
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pooch
import pytest

from lfnet.cli.app import main
from lfnet.experiments.studies.datasets.fetch import load
from lfnet.experiments.studies.datasets.sources import DATASETS

# Made-up files in the layout of the yeast data.
CONTENTS = [b",t0,t1,t2\nA,1,2,3\nB ,4,5,7\n", b"Gene1,Gene2,Type\nA,B,+\n"]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """An empty cache, no local files, and a mirror on a port where nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LFNET_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("LFNET_DATA", str(tmp_path / "local"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.chdir(tmp_path)
        yield


@pytest.fixture
def mirror(offline, monkeypatch, tmp_path):
    """The folder that a running mirror serves."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("LFNET_DATA_URL", f"http://127.0.0.1:{server.server_port}")
        yield tmp_path / "mirror"
        server.shutdown()


@pytest.fixture
def served(mirror, monkeypatch):
    """The paths of the made-up files on the mirror."""
    files = [
        replace(file, sha256=hashlib.sha256(content).hexdigest())
        for file, content in zip(DATASETS["irma"].files, CONTENTS, strict=True)
    ]
    monkeypatch.setitem(DATASETS, "irma", replace(DATASETS["irma"], files=tuple(files)))
    return list(map(partial(publish, mirror), files, CONTENTS))


def publish(mirror, file, content):
    path = mirror / file.repository / file.commit / file.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_a_download_is_written_credited_and_cached(served, mirror, capsys):
    assert main(["data", "get", "irma"]) == 0
    assert "Credit: Cantone" in (printed := capsys.readouterr().out) and "Terms:" in printed
    assert pd.read_csv("irma/series.csv")["B"].tolist() == [4, 5, 7]
    assert pd.read_csv("irma/truth.csv").values.tolist() == [["A", "B"]]
    shutil.rmtree(mirror)
    assert main(["data", "get", "irma"]) == 0


def test_a_changed_download_is_refused_and_not_cached(served, tmp_path, capsys):
    served[0].write_bytes(b"other")
    assert main(["data", "get", "irma"]) == 2
    assert "wrong checksum" in capsys.readouterr().err
    assert not list((tmp_path / "cache").iterdir()) and not (tmp_path / "irma").exists()


def test_local_files_come_first_and_are_checked(served, tmp_path, capsys):
    (local := tmp_path / "local").mkdir()
    for path in served:
        path.rename(local / path.name)
    assert main(["data", "get", "irma"]) == 0
    (local / served[0].name).write_text("edited")
    assert main(["data", "get", "irma"]) == 2
    assert "is not the published file" in capsys.readouterr().err
    assert (local / served[0].name).read_text() == "edited"


def test_a_user_s_file_is_never_overwritten(served, tmp_path):
    (tmp_path / "series.csv").write_text("mine")
    assert main(["data", "get", "irma", "--out", "."]) == 2
    assert (tmp_path / "series.csv").read_text() == "mine"


def test_without_a_network_the_message_says_how_to_get_the_data(capsys):
    assert main(["data", "get", "diauxic"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "LFNET_DATA" in line and "ClusteredData_Figure3.mat" in line
    assert main(["sweep", "blind_example6", "--skip-missing", "--out", "out"]) == 0
    assert "lfnet data get diauxic" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("irma", "irma_on"),
        ("diauxic", "ecoli_diauxic"),
        ("football", "football_real_barcelona"),
        ("platoon", "platoon_6cars"),
        ("exchange_rates", "fx_2007"),
    ],
)
def test_the_published_files_give_the_known_tables(name, copy, public_data, mirror):
    for file in DATASETS[name].files:
        publish(mirror, file, (public_data / "upstream" / file.name).read_bytes())
    known = pd.read_csv(public_data / copy / "series.csv", index_col=0)
    if name == "exchange_rates":
        known = known.div(known.pop("CHF"), axis=0)
    table = load(name).table
    assert list(table) == list(known)
    assert table.to_numpy() == pytest.approx(known.to_numpy(), rel=2e-4)
