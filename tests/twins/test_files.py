"""Twins from the command line, in shards, on a cluster, and from saved and shared models."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from structured import edge_set, simple, teams

import caronfox as cf
from caronfox.twins.growth import gluing
from caronfox.twins.sinks import shards

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"
GRAPH = teams()


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shards, "_LEAST_SHARD_EDGES", 1)
    monkeypatch.setattr(gluing, "_PART_WEIGHT", GRAPH.n_edges)
    names = np.array([f"secret{label}" for label in GRAPH.labels])
    pd.DataFrame(names[GRAPH.edges], columns=["source", "target"]).to_csv("secret.csv", index=False)


@pytest.fixture
def fitted(cli):
    flags = "--model=gg", "--draws=32", "--seed=1", "--out=fit.nc", "--share=model.json"
    assert cli("fit", "secret.csv", "--structure", "--communities=c.csv", *flags).status == 0
    return cf.load_fit("fit.nc")


def test_the_command_writes_the_twin_and_sets_it_beside_the_graph(cli):
    flags = "twin", "secret.csv", "--copies=3", "--seed=1"
    result = cli(*flags, "--out=twin.parquet", "--communities=planted.csv", "--json").json
    twin = cf.twin("secret.csv", copies=3, seed=1)
    assert edge_set(cf.read_graph("twin.parquet")) == edge_set(twin)
    assert pd.read_csv("planted.csv")["community"].tolist() == twin.communities.tolist()
    assert [result[k] for k in ("nodes", "edges", "seed")] == [twin.n_nodes, twin.n_edges, 1]
    assert result["ks"] == pytest.approx(0)
    clustering = [simple(g).transitivity_avglocal_undirected() for g in (GRAPH, twin)]
    assert list(result["fidelity"]["clustering"].values()) == pytest.approx(clustering)
    assert cli(*flags, "--out=shards/", "--json").json == result
    assert "assortativity" in cli(*flags, "--out=twin.txt").out


def test_a_large_folder_is_stood_for_by_a_smaller_twin(cli, monkeypatch):
    monkeypatch.setattr("caronfox.fits.twin._MOST_MEASURED_EDGES", 2.5 * GRAPH.n_edges)
    result = cli("twin", "secret.csv", "--copies=5", "--out=shards/", "--json")
    assert result.json["edges"] == 5 * GRAPH.n_edges
    assert "a twin made as 2 linked copies" in result.err


@pytest.mark.parametrize(
    "wish",
    [
        ["--times=5"],
        ["--times=3", "--no-structure"],
        ["--times=2.5", "--degrees=model"],
        ["--copies=3", "--degrees=model"],
        ["--edges=20000", "--nodes=9000"],
    ],
)
def test_shards_hold_the_graph_of_a_file(cli, fitted, wish):
    for out in "one.txt", "shards/":
        assert cli("generate", "--from=fit.nc", *wish, "--seed=2", f"--out={out}").status == 0
    assert len(list(Path("shards").glob("part-*"))) > 1
    assert edge_set(cf.read_graph("shards")) == edge_set(cf.read_graph("one.txt"))


def test_shuffled_shards_hold_the_shuffled_graph():
    measure = cf.GeneralizedGamma(sigma=0.5, tau=1, eta=50)
    cf.generate_shards(measure, "shards", seed=1, shuffle=True)
    assert edge_set(cf.read_graph("shards")) == edge_set(cf.generate(measure, seed=1, shuffle=True))
    with pytest.raises(cf.CaronFoxError, match="another run, with shuffle"):
        cf.generate_shards(measure, "shards", seed=1, shuffle=False)


@pytest.mark.parametrize("size", [{"times": 5}, {"copies": 5}])
def test_an_interrupted_run_resumes_where_it_stopped(monkeypatch, size):
    write, written = shards._write, []

    def counted(job, task):
        if task[0] == 3 and "stopped" not in written:
            written.append("stopped")
            raise KeyboardInterrupt
        if not job.workspace.finished(job.workspace.shard_name(task[0])):
            written.append(task[0])
        return write(job, task)

    monkeypatch.setattr(shards, "_write", counted)
    with pytest.raises(KeyboardInterrupt):
        cf.twin(GRAPH, **size, out="shards", threads=1)
    with pytest.raises(cf.CaronFoxError, match="another run"):
        cf.twin(teams(seed=2), **size, out="shards")
    manifest = cf.twin(GRAPH, **size, out="shards", threads=1)
    seed = manifest["generator"]["seed"]
    assert written == [0, 1, 2, "stopped", *range(3, len(manifest["shards"]))]
    assert edge_set(cf.read_graph("shards")) == edge_set(cf.twin(GRAPH, **size, seed=seed))


@pytest.mark.parametrize("size", [{"times": 4}, {"copies": 4}, {"copies": 4, "degrees": "model"}])
def test_a_cluster_writes_the_same_shards(cluster, fitted, size):
    options = size | {"seed": 1}
    here = cf.twin(fitted, out="here", **options)
    assert cf.twin(fitted, out="there", scheduler=cluster, **options) == here


def test_only_a_fit_with_structure_has_communities(fitted):
    cf.fit(GRAPH, model="gg", draws=16, out="plain.nc")
    assert fitted.communities().equals(pd.read_csv("c.csv", dtype={"community": "int32"}))
    with pytest.raises(cf.CaronFoxError, match="structure=True"):
        cf.load_fit("plain.nc").communities()


def test_a_shared_model_has_no_label_and_gives_twins_of_the_fits_size(cli, fitted):
    text = Path("model.json").read_text()
    assert "secret" not in text
    assert len(text) < Path("secret.csv").stat().st_size / 2
    from_model = cf.twin("model.json", copies=2, seed=3)
    assert (from_model.n_nodes, from_model.n_edges) == (2 * GRAPH.n_nodes, 2 * GRAPH.n_edges)
    for wish in "--scale=2", "--no-structure", "--edges=1000":
        assert cli("generate", "--from=model.json", wish, "--out=g.txt").status == 0
    expected = [cli("expect", f"--from={name}", "--json").json for name in ("model.json", "fit.nc")]
    assert expected[0] == expected[1]


def test_a_model_without_structure_is_shared_as_degrees(cli):
    cf.fit(GRAPH, model="gg", draws=16, seed=1).share("plain.json")
    kinds = json.loads(Path("plain.json").read_text())["profile"]["pieces"][0]["kinds"]
    assert not any(kind["up"] or kind["cliques"] or kind["community"] for kind in kinds)
    result = cli("generate", "--from=plain.json", "--copies=2", "--out=g.txt", "--json")
    assert result.json["edges"] == 2 * GRAPH.n_edges
    with pytest.raises(cf.CaronFoxError, match="shared without structure"):
        cf.twin("plain.json")


def first_kind(model, key):
    return next(kind[key] for kind in model["profile"]["kinds"] if kind[key])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: model.update(format_version=3), "upgrade caronfox"),
        (lambda model: model.pop("kind"), "not a model"),
        (lambda model: model.pop("draws"), "draws"),
        (lambda model: first_kind(model, "nodes")[0].__setitem__(2, 10**6), "more ends"),
        (lambda model: first_kind(model, "nodes")[0].__setitem__(0, -1), "a count of nodes is not"),
        (lambda model: first_kind(model, "up").__setitem__(0, 10**6), "the number of a kind"),
        (lambda model: first_kind(model, "cliques").pop(), "its cliques have"),
    ],
)
def test_a_damaged_model_is_refused(cli, edit, message):
    model = json.loads((FIXTURES / "shared-v1.json").read_text())
    edit(model)
    Path("bad.json").write_text(json.dumps(model))
    result = cli("generate", "--from=bad.json", "--out=g.txt")
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.parametrize("name", ["fit-v2-structure.nc", "shared-v1.json"])
def test_saved_models_open(name):
    twin = cf.twin(FIXTURES / name, copies=2, seed=1)
    graph = cf.load_fit(FIXTURES / "fit-v2-structure.nc").graph
    assert np.array_equal(np.sort(twin.degrees), np.repeat(np.sort(graph.degrees), 2))
    assert simple(twin).transitivity_undirected() > simple(graph).transitivity_undirected() / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("twin secret.csv --out=secret.csv", "it is the input"),
        ("twin secret.csv --out=s/ --communities=c.csv", "needs a file"),
        ("twin secret.csv --times=-1 --out=g.txt", "times must be above 0"),
        ("generate --beta=1 --c=1 --eta=9 --structure --out=g.txt", "--from a fit"),
        ("generate --beta=1 --c=1 --eta=9 --copies=2 --loops --out=g.txt", "loops is for"),
        ("generate --beta=1 --c=1 --eta=9 --communities=c.csv --out=g.txt", "needs structure"),
    ],
)
def test_bad_flags_are_refused(cli, arguments, message):
    result = cli(*arguments.split())
    assert (result.status, message in result.err) == (2, True)
