"""What the tests of reading and writing share."""


def edges_of(graph):
    """A graph's edges as a set of sets of labels, typed out. Sides are marked."""
    names = [str(label) for label in graph.labels]
    if graph.sides is not None:
        names = list(zip(graph.sides.tolist(), names, strict=True))
    assert len(set(names)) == graph.n_nodes == len(set(graph.edges.ravel().tolist()))
    edges = {frozenset((names[a], names[b])) for a, b in graph.edges.tolist()}
    assert len(edges) == graph.n_edges
    return edges


def simple(pairs):
    """The slow, obvious meaning of a list of pairs."""
    return {frozenset((str(a), str(b))) for a, b in pairs if str(a) != str(b)}


def edges(text):
    """Edges written as "a-b b-c"."""
    return simple(pair.split("-") for pair in text.split())


def saved(folder, content, name="graph"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
