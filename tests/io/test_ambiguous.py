"""Tables in text that are ambiguous or damaged."""

import pytest
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")

NUMBERS = edges("1-2 2-3 3-1 3-4")
ROWS = [(7 * i % 23, 5 * i % 19) for i in range(1, 40)]
# The text, what the error says, and the options that settle it, with the edges that result.
REFUSED = {
    "short row": ("1 2\n2 3\n4\n3 1\n", "line 3 .*1 field", None, None),
    "short row of names": ("Ann Lee,Bo Li\nBo Li\nBo Li,Cy Oh\n", "line 2 .*1 field", None, None),
    "short first row": (
        "Ann\nBo,Cy\nCy,Di\n",
        "line 1 .*--skip 1",
        {"skip": 1},
        edges("Bo-Cy Cy-Di"),
    ),
    "lost id": (
        "1 2 5\n2 3 5\n3 5\n3 4 5\n",
        "line 3 .*--columns 1,2",
        {"columns": (1, 2)},
        edges("1-2 2-3 3-5 3-4"),
    ),
    "long row": ("from,to\na,b\nLee, Ann,b\nb,c\n", "line 3 .*quotes", None, None),
    "open quote": ('a,b\nb,"c\nc,d\n', "line 2 .*quote", None, None),
    "two open quotes": ('a,b\nb,"c\nc,d"\n', "line 2 .*quote", None, None),
    "stray line": (
        "1 2\n2 3\nfoo bar\n3 1\n",
        "line 3 .*stray.*--ids text",
        {"ids": "text"},
        edges("1-2 2-3 foo-bar 3-1"),
    ),
    "stray remark": ("1,2\n2,3 # new\n3,1\n3,4\n", "line 2 .*stray", None, None),
    "total": ("from,to\nash,elm\nelm,oak\nTotal,2\n", "line 4 .*total", None, None),
    "spreadsheet error": ("#N/A,2\n2,3\n3,1\n", "line 1 .*spreadsheet error", None, None),
    "rounded": ("1,2\n1.5E+18,2\n", "line 2 .*rounded", {"ids": "text"}, edges("1-2 1.5E+18-2")),
    "rounded, with a comma": ("1;2\n1,5E+18;2\n", "line 2 .*rounded", None, None),
    "past a float's digits": ("9007199254740992.0 2.0\n", "line 1 .*rounded", None, None),
    "R's round numbers": (
        "1e+05 2\n2 100000\n",
        "--ids integer",
        {"ids": "integer"},
        edges("100000-2"),
    ),
    "two spellings": (
        "1.5,2.25\n2.25,1.50\n1.5,3.1\n",
        "line 2 .*'1.50'.*'1.5'.*--ids number",
        {"ids": "number"},
        edges("1.5-2.25 1.5-3.1"),
    ),
    "cut off": ("# Nodes: 9 Edges: 9\n1 2\n", "declares 9 edges and has 1", None, None),
    "cut off, from KONECT": ("% sym unweighted\n% 5 3 3\n1 2\n", "5 edges and has 1", None, None),
    "header or edge": (
        "wer,wen\nash,elm\nelm,oak\n",
        "line 1 .*--header.*--no-header",
        {"header": True},
        edges("ash-elm elm-oak"),
    ),
    "edge or header": (
        "yew,fir\nash,elm\nelm,oak\n",
        "line 1 .*--no-header",
        {"header": False},
        edges("yew-fir ash-elm elm-oak"),
    ),
    "header's name as an id": (
        "from to\nto be\n",
        "line 1 .*--no-header",
        {"header": False},
        edges("from-to to-be"),
    ),
    "comment or edge": (
        "ash elm\n#oak elm\n",
        "line 2 .*--no-comments",
        {"comments": False},
        edges("ash-elm #oak-elm"),
    ),
    "a hashtag under a header": (
        "from,to\nann,bo\n#go,ann\n",
        "line 3 .*--no-comments",
        {"comments": False},
        edges("ann-bo #go-ann"),
    ),
    "edge or comment": (
        "from,to\nash,elm\n#elm,ash\n",
        "line 3 .*--comments",
        {"comments": True},
        edges("ash-elm"),
    ),
    "a tag among numbers": (
        "#tag 2\n1 2\n",
        "line 1 .*--no-comments",
        {"comments": True},
        edges("1-2"),
    ),
    "only tags": ("#a #b\n", "--no-comments", {"comments": False}, edges("#a-#b")),
    "names split at blanks": ("Ann Lee Bo Li\nBo Li Cy Oh\n", "line 1 .*--columns", None, None),
    "two delimiters": (
        "a,x;b,y\nb,y;c,z\n",
        "--delimiter",
        {"delimiter": ";"},
        edges("a,x-b,y b,y-c,z"),
    ),
    "triples": ("a,knows,b\nb,likes,c\n", "--columns 1,3", {"columns": "1,3"}, edges("a-b b-c")),
    "clock first": (
        "".join(f"{900 + i} {a} {b}\n" for i, (a, b) in enumerate(ROWS)),
        "--columns 2,3",
        {"columns": [2, 3]},
        simple(ROWS),
    ),
    "index first": (
        "".join(f"{i},{a},{b}\n" for i, (a, b) in enumerate(ROWS)),
        "--columns 2,3",
        {"columns": [2, 3]},
        simple(ROWS),
    ),
    "unknown columns": (
        "id,p,q\n1,5,6\n2,6,7\n",
        r"id \('1'\), p \('5'\), q \('6'\).*--columns p,q",
        {"columns": ["P", "q"]},
        edges("5-6 6-7"),
    ),
    "two pairs of columns": (
        "from_x,to_x,from_y,to_y\n1,2,a,b\n2,3,b,c\n",
        "--columns",
        {"columns": "from_y,to_y"},
        edges("a-b b-c"),
    ),
    "a table of nodes": ("Id,Label\n1,ash\n2,elm\n", "--columns", None, None),
    "a symmetric table": ("1 2 3\n2 5 7\n3 7 9\n", "adjacency matrix", None, None),
    "sizes first": (
        "4 5\n1 2\n2 3\n3 1\n3 4\n2 4\n",
        "line 1 .*--skip 1",
        {"skip": 1},
        NUMBERS | edges("2-4"),
    ),
    "sizes without a banner": (
        "4 4 4\n1 2\n2 3\n3 1\n3 4\n",
        "line 1 .*--skip 1",
        {"skip": 1},
        NUMBERS,
    ),
    "u and v, alone": ("u,v\na,b\nb,c\n", "line 1 .*--header", {"header": True}, edges("a-b b-c")),
    "adjacency lists": ("1: 2 3\n2: 1 3\n", "adjacency lists", None, None),
    "tuples": ("(1, 2)\n(2, 3)\n", "bracketed", None, None),
    "only loops": ("1 1\n", "only loops; --loops", None, None),
    "only a header": ("source,target\n", "no edge", None, None),
    "only blanks": (" \n\n", "no edge", None, None),
}


@pytest.mark.parametrize(("text", "message", "options", "expected"), REFUSED.values(), ids=REFUSED)
def test_refused_until_settled(tmp_path, text, message, options, expected):
    path = saved(tmp_path, text)
    with pytest.raises(cf.ReadError, match=message):
        cf.read_graph(path)
    if options:
        assert edges_of(cf.read_graph(path, **options)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"{i} {i + 1}\n" for i in range(50)) + "3 x\n", "line 51 has the id 'x'"),
        ("from,to\nNA,ZA\nZA,BW\n", "'NA' was taken for a node"),
        ("wer,wen\n1,2\n2,3\n", "one kind of node.*--two-mode"),
        ("from,to\nZo\xeb,a\nZoe\u0308,b\n", "look alike"),
        ('from,to\n"a ",b\na,c\n', "look alike"),
        ("".join(f"15000{i}2345678900000,7\n" for i in range(6)), "end in zeros"),
    ],
)
def test_warned(tmp_path, text, message):
    with pytest.warns(cf.CaronFoxWarning, match=message):
        cf.read_graph(saved(tmp_path, text))
