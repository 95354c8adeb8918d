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
    listed = set(re.findall(r"`(\w+)", text("docs/api.md")))
    assert [name for name in names if name not in listed] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_reference(cli, command):
    flags = set(re.findall(r"--[a-z][a-z-]*", cli(command, "--help").out))
    listed = set(re.findall(r"--[a-z][a-z-]*", text("docs/commands.md")))
    assert "--json" in flags
    assert {flag.replace("--no-", "--") for flag in flags} <= listed


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    prose = re.sub(r"```.*?```", "", text(page), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", text(page))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    pages = [f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")]
    assert [page for page in pages if page not in text("README.md")] == []
