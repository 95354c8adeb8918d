"""What `--share` says and refuses, and what is said of a damaged model."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

import caronfox as cf
from caronfox.fits.fit import posterior_of

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
SAVED = Path(__file__).parents[1] / "released" / "a14ee62"
TEXT = (SAVED / "models" / "plain.json").read_text()


def test_share_says_what_it_wrote(cli, tmp_path):
    flags = "--model=gg", "--draws=8", "--structure", "--share", tmp_path / "model.json"
    said = cli("fit", SAVED / "plain.txt", *flags).err
    for words in "model.json", "75 nodes", "hubs blurred", "no formal guarantee":
        assert words in said
    twin = cf.twin(tmp_path / "model.json", seed=1)
    assert (twin.n_nodes, twin.n_edges) == (75, 248)


def test_an_interrupted_fit_replaces_no_model(tmp_path):
    whole = posterior_of(cf.load_fit(SAVED / "fits" / "mgg.nc"))
    (path := tmp_path / "model.json").write_text(TEXT)
    with pytest.raises(cf.CaronFoxError, match="interrupted"):
        cf.Fit(replace(whole, settings=whole.settings | {"interrupted": True})).share(path)
    assert path.read_text() == TEXT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_model_that_a_tool_saved_again_gives_the_same_twin(tmp_path, encoding):
    (path := tmp_path / "model").write_text(
        json.dumps(json.loads(TEXT), indent=2, sort_keys=True), encoding
    )
    twins = (cf.twin(source, seed=1) for source in (path, SAVED / "models" / "plain.json"))
    assert next(twins).edges.tolist() == next(twins).edges.tolist()


def edited(**changes):
    return json.dumps(json.loads(TEXT) | changes)


def nested(depth, before, after):
    return f'{TEXT.rstrip()[:-1]}, "measure": {before * depth}0{after * depth}}}'


DAMAGE = {
    "cut short": TEXT[:500],
    "nested far deeper": nested(10**5, "[", "]"),
    "deeper than a model": nested(10**4, '{"model": "blend", "components": [', "]}"),
    'in "format_version"': edited(format_version="one"),
    'its "profile" is not laid out': edited(profile=[1]),
    'its "draws" is not laid out': edited(draws=7),
    'its "misfits" is not laid out': edited(misfits=["\x1b[2J"]),
    "'cauchy' is missing or unknown": edited(measure={"model": "cauchy"}),
    "no probability": edited(sample=2),
    "disagree on directions": edited(
        profile=json.loads((SAVED / "models" / "directed.json").read_text())["profile"]
    ),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_put_into_words(cli, tmp_path, words):
    (path := tmp_path / "model.json").write_text(DAMAGE[words])
    refused = cli("generate", "--from", path, "--out", tmp_path / "g.txt")
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert words in refused.err


def first_row(model, key):
    return next(kind[key][0] for kind in model["profile"]["kinds"] if kind[key])


@pytest.mark.parametrize(
    ("key", "column", "words"),
    [("cliques", 0, "its nodes have room for"), ("nodes", 1, "nodes to link to")],
)
def test_a_count_that_cannot_be_is_refused_before_it_takes_memory(tmp_path, key, column, words):
    model = json.loads(TEXT)
    first_row(model, key)[column] = 10**7
    (path := tmp_path / "model.json").write_text(json.dumps(model))
    cf.twin(SAVED / "models" / "plain.json", seed=1)  # Imports are not to be counted.
    tracemalloc.start()
    try:
        with pytest.raises(cf.ReadError, match=words):
            cf.twin(path, seed=1)
        assert tracemalloc.get_traced_memory()[1] < 100 * len(TEXT) + 2**20
    finally:
        tracemalloc.stop()
