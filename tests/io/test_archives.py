"""Archives, limits, and files that are not graphs."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from graph_helpers import edges_of, saved, simple

import caronfox as cf
from caronfox._core import memory

PAIRS = [(i, i * i % 997) for i in range(3000)]
TEXT = "".join(f"{a} {b}\n" for a, b in PAIRS).encode()


def zipped(data, *others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("edges.txt", data)
        for name in others:
            archive.writestr(name, "7 8\n")
    return file.getvalue()


STREAMS = [gzip.compress, bz2.compress, lzma.compress]


@pytest.mark.parametrize("pack", [*STREAMS, zipped, lambda d: gzip.compress(gzip.compress(d))])
def test_archives_are_known_by_content_and_must_be_whole(tmp_path, pack):
    data = pack(TEXT)
    assert edges_of(cf.read_graph(saved(tmp_path, data, "plain.txt"))) == simple(PAIRS)
    for cut in 12, len(data) // 2, len(data) - 3:
        with pytest.raises(cf.ReadError, match=r"ends early|cut off"):
            cf.read_graph(saved(tmp_path, data[:cut]))
    middle = len(data) // 2
    with pytest.raises(cf.ReadError):
        cf.read_graph(saved(tmp_path, data[:middle] + b"\xaa\x55" + data[middle + 2 :]))


@pytest.mark.parametrize("pack", STREAMS)
def test_streams_end_to_end(tmp_path, pack):
    first, second = pack(TEXT[:999]), pack(TEXT[999:])
    assert edges_of(cf.read_graph(saved(tmp_path, first + second + bytes(8)))) == simple(PAIRS)
    with pytest.raises(cf.ReadError, match="damaged"):
        cf.read_graph(saved(tmp_path, first + b"??" + second[2:]))


def test_a_zip_holds_one_graph(tmp_path):
    data = zipped(TEXT, "readme.html", "__MACOSX/._edges.txt")
    assert edges_of(cf.read_graph(saved(tmp_path, data))) == simple(PAIRS)
    with pytest.raises(cf.ReadError, match=r"2 files \(edges.txt, more.txt\)"):
        cf.read_graph(saved(tmp_path, zipped(TEXT, "more.txt")))


def test_the_limit_on_unpacked_size(tmp_path):
    megabyte = gzip.compress(b"a b\n" * 2**18)
    with pytest.raises(cf.ReadError, match="200 times its size"):
        cf.read_graph(saved(tmp_path, megabyte * 1000))
    assert cf.read_graph(saved(tmp_path, gzip.compress(b"1 2\n" * 2**20))).n_edges == 1


def test_the_limit_on_line_length(tmp_path):
    with pytest.raises(cf.ReadError, match="line 2 is longer than the limit of 1 MB"):
        cf.read_graph(saved(tmp_path, b"1 2\n3 " + b"4" * 2**20 + b"\n"))


def test_a_graph_too_large_is_refused_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 5e6)
    monkeypatch.setattr(memory, "_ALWAYS_FREE", 0)
    path = saved(tmp_path, TEXT * 400)
    with pytest.raises(cf.TooLargeError, match="--sample P"):
        cf.read_graph(path)
    assert edges_of(cf.read_graph(path, sample=0.2, seed=1)) < simple(PAIRS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (gzip.compress(b""), "empty"),
        (b"1 2\n2 3\n" + bytes(100), "line 3 has a zero byte"),
        (b"\x89HDF\r\n\x1a\n", "saved fit"),
        (b"\x28\xb5\x2f\xfd....", "Zstandard"),
        (gzip.compress(bytes(257) + b"ustar\0" + bytes(300)), "tar archive"),
        (zipped(b"", "[Content_Types].xml"), "spreadsheet"),
        (b"<!DOCTYPE html>\n<title>Not found</title>", "web page"),
        (b'{"nodes": [], "links": []}', "JSON"),
        (b"digraph G {\n a -> b\n}", "DOT"),
        (b'<?xml version="1.0"?>\n<gexf></gexf>', "GEXF"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 5\n", "LFS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_graph_is_named(tmp_path, data, message):
    with pytest.raises(cf.ReadError, match=message):
        cf.read_graph(saved(tmp_path, data))


def test_a_missing_file(tmp_path):
    with pytest.raises(cf.ReadError, match=r"absent\.txt: there is no such file"):
        cf.read_graph(tmp_path / "absent.txt")
