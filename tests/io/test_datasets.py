"""Datasets, from a server on this machine."""

import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from graph_helpers import edges, edges_of

import caronfox as cf
from caronfox import datasets


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves a folder in place of every publisher, and lists the requests."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_message(self, *_):
            pass

    folder = tmp_path / "served"
    folder.mkdir()
    with zipfile.ZipFile(folder / "tiny.zip", "w") as archive:
        banner = "%MatrixMarket matrix coordinate pattern symmetric"
        archive.writestr("tiny.mtx", f"{banner}\n3 3 2\n2 1\n3 2\n")
        archive.writestr("readme.html", "<html></html>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        base = f"http://127.0.0.1:{server.server_port}/"
        local = {
            name: entry._replace(url=base + entry.url.rpartition("/")[2])
            for name, entry in datasets._DATASETS.items()
        }
        local["tiny"] = datasets._Dataset(f"{base}tiny.zip", 3, 2, "the tests")
        monkeypatch.setattr(datasets, "_DATASETS", local)
        monkeypatch.setenv("CARONFOX_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, requests
        server.shutdown()


def test_fetched_once_and_in_silence(publisher, capfd):
    for _ in range(2):
        graph = cf.datasets.load("tiny")
        assert edges_of(graph) == edges("1-2 2-3")
    assert graph.info["credit"] == "the tests"
    assert publisher[1] == ["/tiny.zip"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "404.*save it as"), ("<html>Moved", "web page"), ("1 2\n", "has 2 nodes")],
)
def test_a_bad_download_is_not_kept(publisher, tmp_path, content, message):
    (publisher[0] / "tiny.zip").unlink()
    if content:
        (publisher[0] / "tiny.zip").write_text(content)
    with pytest.raises(cf.ReadError, match=message):
        datasets.load("tiny", cache=tmp_path / "here")
    assert not list((tmp_path / "here").iterdir())


def test_an_unknown_name(publisher):
    with pytest.raises(cf.CaronFoxError, match="choose from douban"):
        datasets.load("doubaan")


def test_the_counts_are_those_of_the_real_files(publisher, shared):
    for name in set(datasets.names()) - {"tiny"}:
        entry = datasets._DATASETS[name]
        file = entry.url.rpartition("/")[2]
        copy = shared / "data" / "graphs" / file.replace("soc-douban.zip", "douban.txt.gz")
        (publisher[0] / file).write_bytes(copy.read_bytes())
        assert datasets.load(name).n_edges == entry.edges
