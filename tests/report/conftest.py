import base64
import re
import warnings
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest

import caronfox as cf


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.pieces = [], []

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.pieces.append(data)


@pytest.fixture(scope="session")
def parse():
    """Gives a page's `text`, its `tags` with their attributes, and the SVG of its `images`."""

    def call(page):
        reader = _Reader()
        reader.feed(page)
        sources = [found["src"].partition(",")[2] for tag, found in reader.tags if tag == "img"]
        text = re.sub(r"\s+", " ", " ".join(reader.pieces))
        return SimpleNamespace(
            text=text, tags=reader.tags, images=[*map(base64.b64decode, sources)]
        )

    return call


@pytest.fixture(scope="session")
def quiet_fit():
    """A seeded `fit` whose warnings are left in the result."""

    def call(graph, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cf.CaronFoxWarning)
            return cf.fit(graph, **{"model": "gg", "seed": 1, "threads": 1} | options)

    return call


@pytest.fixture(scope="session")
def graph():
    return cf.generate(cf.GeneralizedGamma(sigma=0.4, tau=4, eta=200), seed=1)


@pytest.fixture(scope="session")
def fit(graph, quiet_fit):
    return quiet_fit(graph)


@pytest.fixture(scope="session")
def odd_labels():
    return [
        "<script>document.title='run'</script>",
        "</text><b>&amp;",
        r"$\nosuch{$ and $x^2$",
        "{{ 7 * 7 }}",
        "東京 مرحبا",
        "bell\x07",
        "w" * 400,
    ]


@pytest.fixture(scope="session")
def odd_fit(graph, quiet_fit, odd_labels, tmp_path_factory):
    """A fit to a file whose name, and whose hubs' labels, look like markup."""
    names = dict(zip((-graph.degrees).argsort().tolist(), odd_labels, strict=False))
    path = tmp_path_factory.mktemp("odd") / "<img src=x>$&.tsv"
    rows = (f"{names.get(a, a)}\t{names.get(b, b)}\n" for a, b in graph.edges.tolist())
    path.write_text("".join(rows), encoding="utf-8")
    return quiet_fit(cf.read_graph(path, delimiter="tab", header=False, ids="text"), draws=30)


@pytest.fixture(scope="session")
def odd_page(odd_fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "odd.html"
    cf.write_report(odd_fit, path, graphs=10)
    return path
