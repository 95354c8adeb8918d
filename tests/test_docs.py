"""The reference covers the product, and the links lead somewhere."""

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
    assert [name for name in names if f"`{name}" not in text("docs/api.md")] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_reference(cli, command):
    flags = set(re.findall(r"--[a-z][a-z-]*", cli(command, "--help").out))
    listed = set(re.findall(r"--[a-z][a-z-]*", text("docs/commands.md")))
    assert "--json" in flags
    assert {flag.replace("--no-", "--") for flag in flags} <= listed


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([^):#]+)[)#]", text(page))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
