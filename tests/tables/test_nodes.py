"""Node tables, and the attributes of graphs."""

import bank
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from bank import CUSTOMERS, PAYMENTS

import caronfox as cf
from studies import event_measures as measures

FEW = PAYMENTS[["payer", "payee"]].dropna()[:400]


def places(rows, nodes):
    ends = rows[["payer", "payee"]].dropna().to_numpy()
    pairs = np.sort(pd.Index(nodes.account).get_indexer(ends.ravel()).reshape(-1, 2), axis=1)
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def idle_share(rows, nodes):
    return 1 - nodes.account.isin([*rows.payer, *rows.payee]).mean()


@pytest.mark.parametrize("size", [{}, {"times": 3}, {"copies": 3}, {"times": 0.5}], ids=str)
def test_every_id_has_one_row_and_idle_nodes_keep_their_share(size):
    rows, nodes = bank.frames(**size)
    assert nodes.dtypes.equals(CUSTOMERS.dtypes)
    assert nodes.account.is_unique
    assert nodes.email.is_unique
    assert pd.concat([rows.payer, rows.payee]).dropna().isin(nodes.account).all()
    assert idle_share(rows, nodes) == pytest.approx(idle_share(PAYMENTS, CUSTOMERS), abs=0.02)
    assert rows.payer_branch.tolist() == nodes.set_index("account").branch[rows.payer].tolist()


@pytest.mark.parametrize("name", ["branch", "wealth", "job"])
def test_neighbours_are_as_alike_as_the_real_ones(name):
    rows, nodes = bank.frames()
    real = measures.likeness(CUSTOMERS[name], places(PAYMENTS, CUSTOMERS))
    assert measures.likeness(nodes[name], places(rows, nodes)) == pytest.approx(real, abs=0.03)
    if name != "job":
        control = measures.shuffled(CUSTOMERS, [])[name]
        assert measures.likeness(control, places(PAYMENTS, CUSTOMERS)) < real - 0.3


@pytest.mark.parametrize("form", ["networkx", "igraph", "graphml", "gml"])
def test_a_graphs_attributes_carry_over(form):
    real = nx.karate_club_graph()
    real.add_nodes_from(range(34, 40), club="Officer")
    source = real
    if form == "igraph":
        source = pytest.importorskip("igraph").Graph.from_networkx(real)
    elif form != "networkx":
        getattr(nx, f"write_{form}")(real, source := f"real.{form}")
    twin = cf.twin(source, seed=1)
    made = twin.to_networkx()
    assert (len(made), nx.number_of_isolates(made)) == (40, 6)
    clubs = [sorted(dict(own.nodes("club")).values()) for own in (real, made)]
    assert clubs[0] == clubs[1] == sorted(twin.to_igraph().vs["club"])
    likeness = [nx.attribute_assortativity_coefficient(own, "club") for own in (real, made)]
    assert likeness[1] == pytest.approx(likeness[0], abs=0.1)


def test_the_command_writes_both_tables(cli):
    FEW.to_csv("real.csv", index=False)
    CUSTOMERS.to_csv("users.tsv", index=False, sep="\t")
    flags = "--node-table=users.tsv", "--out=twin.csv", "--node-out=nodes.tsv"
    assert cli("twin", "real.csv", *flags).status == 0
    nodes = pd.read_csv("nodes.tsv", sep="\t")
    assert (list(nodes), len(nodes)) == (list(CUSTOMERS), len(CUSTOMERS))
    assert pd.read_csv("twin.csv").isin(set(nodes.account)).all(axis=None)


def test_ids_that_the_node_table_lacks_get_rows_and_a_warning():
    nodes = CUSTOMERS.assign(account=CUSTOMERS.account.mask(CUSTOMERS.account.isin(FEW.payer[:9])))
    with pytest.warns(cf.CaronFoxWarning) as caught:
        twin = cf.twin(FEW, node_table=nodes, seed=1)
    said = " ".join(str(warning.message) for warning in caught)
    assert "with no account" in said
    assert "the node table lacks" in said
    assert set(twin.labels) <= set(twin.node_rows["account"].to_pylist())


@pytest.mark.parametrize(
    ("nodes", "key", "said"),
    [
        (pd.concat([CUSTOMERS, CUSTOMERS[:1]]), None, "2 rows whose account is"),
        (CUSTOMERS.drop(columns="account"), None, "no column of the node table has"),
        (CUSTOMERS.assign(other=CUSTOMERS.account.to_numpy()[::-1]), None, "account or other"),
        (CUSTOMERS, "name", "has only 0% of the ids"),
        (CUSTOMERS, "nope", "no column 'nope'"),
        (CUSTOMERS[:0], None, "node table|no row|empty"),
    ],
    ids=range(6),
)
def test_a_node_table_that_cannot_be_joined_is_refused(nodes, key, said):
    with pytest.raises(cf.CaronFoxError, match=said):
        cf.twin(FEW, node_table=nodes, node_key=key)
