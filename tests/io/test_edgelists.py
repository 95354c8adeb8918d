"""Tables in text, as people save them."""

import re

import numpy as np
import pytest
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")

NUMBERS = edges("1-2 2-3 3-1 3-4")
WORDS = edges("ash-birch birch-cedar cedar-ash cedar-elm")
PLACES = simple([("North Gate", "Old Mill"), ("Far Field", "Old Mill"), ("Old Mill", "Harbour")])

UNDERSTOOD = {
    "spaces": ("1 2\n2 3\n3 1\n3 4", NUMBERS),
    "aligned": ("  1   2\n\t2\t\t3 \n3  1\n\n\n3 4\n", NUMBERS),
    "tabs and spaces": ("1 2\t1\t99\n2 3\t1\t98\n3 1\t2\t97\n3 4\t1\t96\n", NUMBERS),
    "tabs or spaces": ("1\t2\n2\t3\n3\t1\n3 4\n", NUMBERS),
    "an empty id": ("1\t2\t5\n2\t\t5\n3\t1\t5\n", edges("1-2 3-1")),
    "aligned with tabs": ("1\t\t2\n2\t3\n3\t\t1\n3\t4\n", NUMBERS),
    "pipes": ("1|2\n2|3\n3|1\n3|4\n", NUMBERS),
    "padded commas": ("1 , 2\n2, 3\n 3,1 \n3,\t4\n", NUMBERS),
    "old Mac": ("1,2\r2,3\r3,1\r3,4\r", NUMBERS),
    "DOS": ("1,2\r\n2,3\r\n3,1\r\n3,4\r\n\x1a", NUMBERS),
    "trailing delimiter": ("1,2,\n2,3,\n3,1\n3,4,\n,,\n", NUMBERS),
    "decimal commas": ("1;2;0,5\n2;3;1,5\n3;1;2,5\n3;4;1,0\n", NUMBERS),
    "decimal commas and blanks": ("1 2 0,5\n2 3 1,5\n3 1 2,5\n3 4 1,0\n", NUMBERS),
    "decimal commas and words": (
        "ash;birch;0,5\nbirch;cedar;1,5\ncedar;ash;2,5\ncedar;elm;1,0\n",
        WORDS,
    ),
    "missing weights": ("1,2,\n2,3,5\n3,1,NA\n3,4,\n", NUMBERS),
    "comments": ("# a b\n%c\n#nodes 4\n1 2\n#7 8\n2 3 # note\n#two words\n3 1\n3 4\n", NUMBERS),
    "NetworkX": ("1 2 {}\n2 3 {'weight': 3, 'kind': 'a'}\n3 1 {'w': 1}\n3 4 {}\n", NUMBERS),
    "NetworkX words": (
        "ash birch {'a': 1, 'b': 2}\nbirch cedar {'a': 1, 'b': 2}\n"
        "cedar ash {'a': 1, 'b': 2}\ncedar elm {'a': 1, 'b': 2}\n",
        WORDS,
    ),
    "unknown names over numbers": ("Absender,Empfänger\n1,2\n2,3\n3,1\n3,4\n", NUMBERS),
    "letters over numbers": ("u v\n1 2\n2 3\n3 1\n3 4\n", NUMBERS),
    "numbered names over numbers": ("node1,node2\n1,2\n2,3\n3,1\n3,4\n", NUMBERS),
    "names with spaces over blanks": ("From Node To Node\n1 2\n2 3\n3 1\n3 4\n", NUMBERS),
    "header without the weight": ("source target\n1 2 5\n2 3 5\n3 1 5\n3 4 5\n", NUMBERS),
    "names anywhere": ("time,Target,w,Source\n9,2,7,1\n8,3,7,2\n9,1,7,3\n9,4,7,3\n", NUMBERS),
    "names in a comment": ("# time src dst\n9 1 2\n8 2 3\n7 3 1\n9 3 4\n", NUMBERS),
    "ids before names": (
        "from_name,from_id,to_name,to_id\na,1,b,2\nb,2,c,3\nc,3,a,1\nc,3,d,4\n",
        NUMBERS,
    ),
    "validity dates": (
        "valid_from,valid_to,user_a,user_b\n7,8,1,2\n7,8,2,3\n7,9,3,1\n7,9,3,4\n",
        NUMBERS,
    ),
    "pandas index": (",0,1\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n", NUMBERS),
    "R write.csv": ('"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,1\n"4",3,4\n', NUMBERS),
    "R write.table": ('"V1" "V2"\n"1" 3 4\n"2" 1 2\n"3" 3 1\n"4" 2 3\n', NUMBERS),
    "Excel's hint": ("sep=;\n1;2\n2;3\n3;1\n3;4\n", NUMBERS),
    "title over numbers": ("Karate club\n\nu v\n1 2\n2 3\n3 1\n3 4\n", NUMBERS),
    "title without a header": ("Calls in 2020, by line\n1\t2\n2\t3\n3\t1\n3\t4\n", NUMBERS),
    "titles over words": (
        "Trees,\nExported:,2024-01-01\n,\nsource,target\nash,birch\nbirch,cedar\ncedar,ash\n"
        "cedar,elm\n",
        WORDS,
    ),
    "underlined": ("from,to\n----,--\nash,birch\nbirch,cedar\ncedar,ash\ncedar,elm\n", WORDS),
    "fenced": ("```csv\n1,2\n2,3\n3,1\n3,4\n```\n", NUMBERS),
    "joined files": ("\ufefffrom,to\n1,2\n2,3\n\ufefffrom,to\n3,1\n3,4\n", NUMBERS),
    "usual words": ("Person,Friend\nash,birch\nbirch,cedar\ncedar,ash\ncedar,elm\n", WORDS),
    "a word over weights": (
        "wer,wen,weight\nash,birch,1\nbirch,cedar,2\ncedar,ash,1\ncedar,elm,1",
        WORDS,
    ),
    "no header": ("ash birch\nbirch cedar\ncedar ash\ncedar elm\n", WORDS),
    "notes over two lines": (
        'from,to,note\nash,birch,"a\n# b,c\n""d"""\nbirch,cedar,\ncedar,ash,x\ncedar,elm,y\n',
        WORDS,
    ),
    "names with spaces": ("North Gate,Old Mill\nFar Field,Old Mill\nOld Mill,Harbour\n", PLACES),
    "quoted names": (
        '"North Gate" "Old Mill"\n"Far Field" "Old Mill"\n"Old Mill" Harbour\n',
        PLACES,
    ),
    "commas in names": (
        "Fox, G;Penn, W\nPenn, W;Fell, M\n",
        simple([("Fox, G", "Penn, W"), ("Penn, W", "Fell, M")]),
    ),
    "quotes in names": (
        '"Jo" March\tAmy\nAmy\t5" disk\n',
        simple([('"Jo" March', "Amy"), ("Amy", '5" disk')]),
    ),
    "letters": ("a b\nc d\nd e\n", edges("a-b c-d d-e")),
    "u and v as ids": ("u v\nv w\n", edges("u-v v-w")),
    "a series": (
        "node1,node2\nnode3,node4\nnode4,node5\n",
        edges("node1-node2 node3-node4 node4-node5"),
    ),
    "one edge": ("ash elm\n", edges("ash-elm")),
    "missing-value words": ("from,to\nNA,null\nnan,NA\nNone,NA\n", edges("NA-null nan-NA None-NA")),
    "leading zeros": ("007 7\n07 7\n+7 7\n", edges("007-7 07-7 +7-7")),
    "hashes in ids": ("C#,F#\nF#,a#b\n", edges("C#-F# F#-a#b")),
    "hashtags": ("#py #rs\nann #py\n# a remark\n#go ann\n", edges("#py-#rs ann-#py #go-ann")),
    "only hashtags": ("from,to\n#1,#2\n#2,#3\n", edges("#1-#2 #2-#3")),
    "a weight before letters": ("weight,a,b\n1,x,y\n2,y,z\n", edges("x-y y-z")),
    "arXiv ids": (
        "0704.0001 0704.001\n0704.001 0704.0010\n",
        edges("0704.0001-0704.001 0704.001-0704.0010"),
    ),
    "savetxt": ("1.0e+00 2.0e+00\n2.0e+00 1.1e+01\n", edges("1-2 2-11")),
    "whole decimals": ("1,2.0\n2,3.0\n3,1.00\n3,4\n", NUMBERS),
    "dates first": ("2024-01-02,1,2\n2024-01-03,2,3\n", edges("1-2 2-3")),
    "arrows": ("5 -> 2\n7 -> 3\n", edges("5-2 7-3")),
    "double colons": ("1::2::5\n2::3::5\n3::1::4\n3::4::5\n", NUMBERS),
    "colons in ids": ("a::b a::c\na::c a::d\n", edges("a::b-a::c a::c-a::d")),
    "a short header": ("p,q,weight\n1,2,1,.5,.1\n2,3,1,.5,.1\n3,1,1,.5,.1\n3,4,1,.5,.1\n", NUMBERS),
    "an amount first": ("amount,payer,payee\n9,1,2\n8,2,3\n9,3,1\n7,3,4\n", NUMBERS),
    "a closing total": ("from,to,n\n1,2,5\n2,3,5\n3,1,5\n3,4,5\nTotal,,20\n", NUMBERS),
    "clone ids": ("2310009E13 Abc1\nAbc1 12e4\n", edges("2310009E13-Abc1 Abc1-12e4")),
    "a mention of two modes": (
        "# Bipartite graph projected on users\n1 2\n2 3\n3 1\n3 4\n",
        NUMBERS,
    ),
}


@pytest.mark.parametrize(("text", "expected"), UNDERSTOOD.values(), ids=UNDERSTOOD)
def test_understood(tmp_path, text, expected):
    assert edges_of(cf.read_graph(saved(tmp_path, text))) == expected


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(tmp_path, encoding):
    path = saved(tmp_path, "José\tZoë\r\nZoë\t€uro\r\n".encode(encoding))
    assert edges_of(cf.read_graph(path)) == edges("José-Zoë Zoë-€uro")


@pytest.mark.parametrize("rows_before", [0, 30_000])
@pytest.mark.parametrize(
    ("name", "encoding"), [("Иван", "Windows-1251"), ("José", "Windows-1252"), ("José", "UTF-8")]
)
def test_the_encoding_is_found_and_named(tmp_path, name, encoding, rows_before):
    rows = "".join(f"user{i:040},a\n" for i in range(rows_before))  # Over a megabyte, or none.
    text = f"source,target\n{rows}{name},a\n"
    graph = cf.read_graph(saved(tmp_path, text.encode(encoding)))
    assert name in graph.labels
    assert encoding in graph.info["summary"]


def test_western_names(tmp_path):
    names = "Zoë", "Muñoz", "Niccolò", "José", "Anaïs", "Peña", "Straße", "O’Brien"
    text = "source,target\n" + "".join(f"{name},Smith\n" for name in names)
    assert set(cf.read_graph(saved(tmp_path, text.encode("cp1252"))).labels) == {*names, "Smith"}


def test_other_encodings_need_naming(tmp_path):
    with pytest.raises(cf.ReadError, match=r"line 2 is not UTF-8.*--encoding"):
        cf.read_graph(saved(tmp_path, "Zoë,a\n".encode() + "Zoë,b\n".encode("cp1252")))
    path = saved(tmp_path, "東京,大阪\n大阪,京都\n".encode("shift_jis"))
    assert edges_of(cf.read_graph(path, encoding="shift_jis")) == edges("東京-大阪 大阪-京都")


def test_integer_labels_are_those_that_come_back_as_typed(tmp_path):
    graph = cf.read_graph(saved(tmp_path, f"{2**63 - 1} -5\n-5 0\n{2**63 - 2} 90\n"))
    assert graph.labels.dtype == np.int64
    assert graph.labels.tolist() == [-5, 0, 90, 2**63 - 2, 2**63 - 1]
    for odd in str(2**63), str(2**64 + 1), "-0", "00", "9" * 5000:
        assert set(cf.read_graph(saved(tmp_path, f"{odd} 1\n1 0\n")).labels) == {odd, "0", "1"}


def test_summary_and_counts(tmp_path):
    path = saved(tmp_path, "Calls\n\nw;from;to\n1;a;b\n1;b;a\n1;c;c\n1;b;b\n", "calls.csv")
    assert cf.read_graph(path).info == {
        "source": "calls.csv",
        "self_loops_dropped": 2,
        "duplicates_merged": 1,
        "isolated_dropped": 1,
        "summary": "calls.csv: semicolon-separated edge list, 1 title line skipped, header on "
        "line 3, columns 'from' and 'to' of 3; 2 nodes and 1 edge; set aside 2 loops, 1 repeat "
        "and 1 isolated node",
    }
    graph = cf.read_graph(path, loops=True)
    assert graph.loops
    assert dict(zip(graph.labels, graph.degrees, strict=True)) == {"a": 1, "b": 3, "c": 2}


@pytest.mark.parametrize(
    ("top", "options"), [("% bip unweighted\n", {}), ("", {"bipartite": True})]
)
def test_two_sides_keep_their_ids_apart(tmp_path, top, options):
    graph = cf.read_graph(saved(tmp_path, f"{top}1 1\n1 2\n2 1\n"), **options)
    assert graph.labels.tolist() == [1, 2, 1, 2]
    assert graph.sides.tolist() == [0, 0, 1, 1]
    assert graph.edges.tolist() == [[0, 2], [0, 3], [1, 2]]


@pytest.fixture(scope="module")
def long_text():
    pairs = np.random.default_rng(1).integers(10**8, 10**8 + 10**5, size=(170_000, 2)).tolist()
    return pairs, "".join(f"{a},{b}\r\n" for a, b in pairs)


def test_a_late_id_of_text_makes_all_ids_text(tmp_path, long_text):
    pairs, text = long_text
    graph = cf.read_graph(saved(tmp_path, f"{text}007,{pairs[0][0]}\n"))
    assert graph.labels.dtype == object
    assert edges_of(graph) == simple([*pairs, ("007", pairs[0][0])])


def test_a_late_error_names_its_line(tmp_path, long_text):
    with pytest.raises(cf.ReadError, match="line 170001 "):
        cf.read_graph(saved(tmp_path, f"{long_text[1]}12"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "xls"}, "format must be one of"),
        ({"delimiter": "ab"}, "delimiter must be"),
        ({"columns": "1"}, "two names or numbers"),
        ({"columns": (0, 1)}, "no column 0"),
        ({"columns": (1, 1)}, "twice"),
        ({"columns": "a,b"}, "no column 'a'"),
        ({"header": 0}, "True or False"),
        ({"skip": -1}, "skip must be"),
        ({"skip": 5}, "no edge after"),
        ({"encoding": "hex"}, "no text encoding"),
        ({"sample": 1.5}, "sample must be"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(cf.CaronFoxError, match=re.escape(message)):
        cf.read_graph(saved(tmp_path, "1 2\n2 3\n"), **options)


NAMED = [(f"user{i % 701}", f"user{i * i % 997}") for i in range(9000)]
NAMED_TEXT = "from,to\n" + "".join(f"{a},{b}\n" for a, b in NAMED)


@pytest.mark.parametrize(
    ("last", "extra"),
    [
        ("", []),
        ('"Lee, Ann",7\n', [("Lee, Ann", 7)]),
        (" a , b\n", [("a", "b")]),
        ("from,to\n", []),
        ("# a remark\n", []),
    ],
)
def test_many_text_ids(tmp_path, monkeypatch, last, extra):
    monkeypatch.setattr("caronfox.io.source.ids._WAITING_LABELS", 100)
    graph = cf.read_graph(saved(tmp_path, NAMED_TEXT + last))
    assert edges_of(graph) == simple(NAMED + extra)
    assert graph.labels.tolist() == sorted(graph.labels)


@pytest.mark.parametrize("last", ["a,b,c\n", "#N/A,a\n", "a,1.5E+18\n", "Total,9000\n"])
def test_many_text_ids_have_the_same_checks(tmp_path, last):
    with pytest.raises(cf.ReadError, match="line 9002 "):
        cf.read_graph(saved(tmp_path, NAMED_TEXT + last))


@pytest.mark.parametrize("row", ["a,b\n", "7,a\n"])
def test_a_few_words_on_every_row_are_no_strays(tmp_path, row):
    assert cf.read_graph(saved(tmp_path, "from,to\n" + row * 5000)).n_edges == 1


def test_two_cyrillic_names(tmp_path):
    for text in "Иван,Пётр\n", "Иван Пётр\nПётр Ольга\n":
        assert "Пётр" in cf.read_graph(saved(tmp_path, text.encode("cp1251"))).labels


def test_a_quoted_field_past_its_limit(tmp_path):
    text = 'from,to,note\na,b,"' + "x\n" * 1001 + '"\nb,c,\n'
    with pytest.raises(cf.ReadError, match=r"line 2 .*limit of 1,000 lines"):
        cf.read_graph(saved(tmp_path, text))
