"""The reference covers the product, and the links lead somewhere."""

import json
import re
from pathlib import Path

import pytest

import caronfox as cf
from caronfox.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_every_public_name_is_in_the_reference():
    classes = cf.Fit, cf.Graph, cf.Blend
    names = [*cf.__all__, *(n for kind in classes for n in dir(kind) if not n.startswith("_"))]
    listed = set(re.findall(r"`(\w+)", text("docs/api.md")))
    assert [name for name in names if name not in listed] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_reference(cli, command):
    flags = set(re.findall(r"--[a-z][a-z-]*", cli(command, "--help").out))
    listed = set(re.findall(r"--[a-z][a-z-]*", text("docs/commands.md")))
    assert "--json" in flags
    assert {flag.replace("--no-", "--") for flag in flags} <= listed


def test_every_released_json_key_is_in_the_docs():
    pages = " ".join(text(page) for page in (ROOT / "docs").glob("*.md"))
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"(?<!`)`([^`\n]+)`(?!`)", pages))))
    for pin in (ROOT / "tests/released").glob("surface-*.json"):
        paths = [path for keys in json.loads(text(pin))["json"].values() for path in keys]
        # A numbered key, such as `tau_2` or `log_degree_8`, is listed by its stem or with an M.
        stems = {re.sub(r"_\d+$", "", key) for path in paths for key in re.findall(r"\w+", path)}
        assert {stem for stem in stems if not {stem, f"{stem}_M"} & listed} == set()


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([^):#]+)[)#]", text(page))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
