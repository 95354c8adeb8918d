"""Shards on an object store, through the real s3fs."""

import json
import os

import fsspec
import pytest
from folders import contents
from stores import s3_server

import caronfox as cf
from caronfox.streaming.workspace import Workspace

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=100)
COMMAND = ("generate", "--beta=1", "--c=1", "--eta=100", "--seed=1", "--threads=1", "--out")
URL = "s3://graphs/g"


@pytest.fixture(scope="module")
def server():
    s3fs = pytest.importorskip("s3fs")
    with s3_server() as started, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setattr(s3fs.S3FileSystem, "retries", 1)
        client = {"retries": {"total_max_attempts": 1}, "proxies": {}}
        options = {"endpoint_url": started.url, "key": "dummy", "secret": "dummy"}
        patch.setitem(fsspec.config.conf, "s3", options | {"config_kwargs": client})
        yield started


@pytest.fixture
def store(server):
    server.buckets, server.answers = {"graphs": {}}, lambda method, key: True
    return server


def files_of(store):
    return {key.removeprefix("g/"): data for key, data in store.buckets["graphs"].items()}


@pytest.mark.parametrize("at", ["block-0.bin", "part-00000.parquet", "_manifest.json"])
def test_an_outage_gives_one_line_and_the_run_resumes(store, cli, tmp_path, at):
    asked = []

    def until_then(method, key):
        asked.append(method == "PUT" and key.endswith(at))
        return not any(asked)

    store.answers = until_then
    failed = cli(*COMMAND, URL)
    assert failed.status == 2
    assert failed.err.splitlines()[-1].startswith(f"error: cannot write to {URL}: ")
    assert failed.err.endswith("the same command resumes\n")

    store.answers = lambda method, key: True
    assert cli(*COMMAND, URL).status == 0
    cf.generate_shards(MEASURE, tmp_path, seed=1)
    assert files_of(store) == contents(tmp_path)


def test_an_outage_is_not_taken_for_damage(store):
    cf.generate_shards(MEASURE, URL, seed=1)
    whole = files_of(store)
    store.answers = lambda method, key: "part-" not in key
    with pytest.raises(cf.ReadError, match=f"cannot read {URL}"):
        cf.read_graph(URL)
    with pytest.raises(cf.CaronFoxError, match="cannot write"):
        cf.generate_shards(MEASURE, URL, seed=1)
    assert files_of(store) == whole


@pytest.mark.parametrize("places", [["s3://grpahs/g"], [URL, "--spill=s3://grpahs"]])
def test_a_mistyped_bucket_is_refused(store, cli, places):
    refused = cli(*COMMAND, *places)
    assert (refused.status, "there is no bucket grpahs" in refused.err) == (2, True)
    assert store.buckets == {"graphs": {}}


def test_of_two_runs_that_start_together_one_is_refused(store, monkeypatch):
    begin = Workspace.begin

    def overtaken(*arguments):
        monkeypatch.undo()
        cf.generate_shards(MEASURE, URL, seed=2)
        begin(*arguments)

    monkeypatch.setattr(Workspace, "begin", overtaken)
    with pytest.raises(cf.CaronFoxError, match="another run is writing"):
        cf.generate_shards(MEASURE, URL, seed=1)
    assert cf.read_graph(URL).n_edges == cf.generate(MEASURE, seed=2).n_edges


def test_a_run_whose_record_was_replaced_reports_no_success(store):
    files = store.buckets["graphs"]

    def replace_the_record(method, key):
        if key.endswith(".parquet"):
            record = json.loads(files["g/_unfinished.json"]) | {"token": "0"}
            files["g/_unfinished.json"] = json.dumps(record).encode()
        return True

    store.answers = replace_the_record
    with pytest.raises(cf.CaronFoxError, match="another run has taken over"):
        cf.generate_shards(MEASURE, URL, seed=1)
    assert "g/_manifest.json" not in files
