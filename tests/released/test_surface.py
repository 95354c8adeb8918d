"""A program that follows a release's manual keeps working, or the changelog says what to do."""

import json
from pathlib import Path

import pytest
from released.surface import is_shown, surface, words_shown

PINS = sorted(Path(__file__).parent.glob("surface-*.json"))
ROOT = Path(__file__).parents[2]
# What users gained by losing, with the words of its upgrade step.
CHANGED = {
    "fit: model has another default": "`--model mgg`",
    "check: model has another default": "`--model mgg`",
    "priors.Itself is gone": "`priors.Itself`",
    "generate: shuffle has another default": "`shuffle=False`",
    "generate_shards: shuffle has another default": "`shuffle=False`",
    "read_graph: directed has another default": "`directed=False`",
    "compare: directed has another default": "`directed=False`",
    **{
        f"{name}: two_mode has another default": "`two_mode=False`"
        for name in ("check", "compare", "fit", "twin", "write_report")
    },
}
POSITIONAL = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"


def breaks(old, new):
    """How a function with the arguments `new` fails the callers of one with `old`."""
    now = {name: (kind, default) for name, kind, default in new}
    for position, (name, kind, default) in enumerate(old):
        if name not in now or now[name][0] != kind:
            yield f"{name} is gone, or is passed in another way"
        elif default is not None and now[name][1] != default:
            yield f"{name} has another default"
        elif kind in POSITIONAL and new[position][0] != name:
            yield f"{name} has moved"
    known = {name for name, _, _ in old}
    for name, kind, default in new:
        if name not in known and default is None and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


def losses(released, today):
    for part in "json", "tables", "flags":
        for name, keys in released[part].items():
            yield from (f"{name} lacks {key}" for key in keys if key not in today[part][name])
    for name, old in released["library"].items():
        if name not in today["library"]:
            yield f"{name} is gone"
        elif old is not None:
            yield from (f"{name}: {how}" for how in breaks(old, today["library"][name]))


@pytest.fixture(scope="module")
def today():
    return surface()


def test_every_release_is_kept_but_for_what_the_changelog_says(today):
    assert PINS
    lost = {loss for pin in PINS for loss in losses(json.loads(pin.read_text()), today)}
    assert sorted(lost) == sorted(CHANGED)
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split())
    assert [step for step in CHANGED.values() if step not in changelog] == []


def test_the_manual_shows_all_that_is_public(today):
    keys = [key for part in ("json", "flags") for keys in today[part].values() for key in keys]
    words = words_shown(ROOT)
    assert [name for name in [*today["library"], *keys] if not is_shown(name, words)] == []


@pytest.mark.parametrize(
    "change",
    [
        lambda pin: pin["library"].pop("Fit.summary"),
        lambda pin: pin["library"]["fit"].pop(),
        lambda pin: pin["library"]["write_graph"].reverse(),
        lambda pin: pin["library"]["fit"].append(["more", "KEYWORD_ONLY", None]),
        lambda pin: pin["flags"]["fit"].remove("--hubs"),
        lambda pin: pin["json"]["fit"].remove("parameters.c.rhat"),
    ],
)
def test_a_break_is_seen(change):
    released, changed = (json.loads(PINS[0].read_text()) for _ in range(2))
    change(changed)
    assert list(losses(released, changed))
