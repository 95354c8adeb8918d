"""Twins of real tables: `python -m studies.events FOLDER [NAME ...]`.

The folder has `tables.tsv`, whose columns `file`, `ids` and `node_table` list the tables. Each gets
one twin of its own size, with the default treatments. The negative control is the real table with
each column shuffled.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import caronfox as cf
from caronfox.fits.twin import TwinJob, wish_for
from caronfox.fits.twin_source import Columns
from caronfox.graph import skeleton
from studies import event_measures as measures
from studies.tables import header, row

SEED = 1
STRUCTURE = "clustering", "transitivity", "assortativity", "modularity"
LABELS = {"twitch_edges": "mature", "email_eu": "label", "routes": "4"}  # To be propagated.
MESSAGES = "read_csv('{}', delim=' ', names=['sender', 'receiver', 'sent'])"
QUERIES = {
    ("CollegeMsg", MESSAGES): {
        "Messages of the top 10 senders": "sum(n) FROM (SELECT count(*) n FROM t GROUP BY sender "
        "ORDER BY n DESC LIMIT 10)",
        "Most senders in a day": "max(n) FROM (SELECT count(DISTINCT sender) n FROM t "
        "GROUP BY sent // 86400)",
        "Messages answered within an hour": "count(*) FROM t a SEMI JOIN t b ON a.sender = "
        "b.receiver AND a.receiver = b.sender AND b.sent - a.sent BETWEEN 1 AND 3600",
        "Two hops within an hour": "count(*) FROM t a JOIN t b ON a.receiver = b.sender "
        "AND b.receiver != a.sender AND b.sent - a.sent BETWEEN 1 AND 3600",
        "Senders active for under a week": "count(*) FROM (SELECT 1 FROM t GROUP BY sender "
        "HAVING max(sent) - min(sent) < 604800)",
        "Median seconds between a sender's messages": "median(gap) FROM (SELECT sent - lag(sent) "
        "OVER (PARTITION BY sender ORDER BY sent) gap FROM t)",
    },
    ("retail", "read_csv('{}')"): {
        "Median of the sums by day": "median(s) FROM (SELECT sum(Quantity * UnitPrice) s FROM t "
        "GROUP BY InvoiceDate::DATE)",
        "Sales to the top 10 customers": "sum(s) FROM (SELECT sum(Quantity * UnitPrice) s FROM t "
        "WHERE CustomerID > 0 GROUP BY CustomerID ORDER BY s DESC LIMIT 10)",
        "Customers who came on two days or more": "count(*) FROM (SELECT 1 FROM t GROUP BY "
        "CustomerID HAVING count(DISTINCT InvoiceDate::DATE) > 1)",
        "Products with a single price": "count(*) FROM (SELECT 1 FROM t GROUP BY StockCode "
        "HAVING count(DISTINCT UnitPrice) = 1)",
    },
}


def _numbers(rows, treatments: dict[str, str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns that have a law to compare, as floats or else as categories."""
    frame, kept, categories = rows.to_pandas(date_as_object=False), {}, []
    for name, words in treatments.items():
        values = frame[name]
        if "category" in words:
            kept[name] = values
            categories.append(name)
        elif values.dtype.kind == "M":
            kept[name] = (values - pd.Timestamp(0)).dt.total_seconds()
        elif "number" in words or "time" in words:
            kept[name] = values.astype(float)
    return pd.DataFrame(kept, index=frame.index), categories


class Case:
    """A real table and its twin."""

    def __init__(self, folder: Path, listed, scratch: Path) -> None:
        self.name = Path(listed.file).name.removeprefix("out.").partition(".")[0]
        self.path, self.out = folder / listed.file, scratch / f"{self.name}.txt"
        nodes = folder / listed.node_table if listed.node_table else None
        self.reading = {"columns": listed.ids}
        outputs = {"out": self.out, "node_out": nodes and scratch / "nodes.txt"}
        self.job = TwinJob(
            self.path, wish_for(), Columns(node_table=nodes), self.reading, seed=SEED, **outputs
        )
        self.twin, self.real = self.job.run(), self.job.source.table
        self.treatments = self.real.treatments()
        names = self.real.table.schema.names
        self.rows = self.real.table.rows, self.twin.rows.rename_columns(names)

    def _events(self, rows) -> pd.DataFrame:
        frame, categories = _numbers(rows, self.treatments["rows"])
        frame = frame.drop(columns=categories).rename(columns={self.real.clock.name: "time"})
        frame = frame.loc[:, frame.nunique() > 1]
        for side, (end, name) in enumerate([("source", 0), ("target", 1)]):
            ids = rows[self.real.end_names[name]].cast("string").to_pandas()
            frame.insert(side, end, ids + ("" if self.twin.sides is None else f" {end}"))
        return frame.dropna(subset=["source", "target"]).reset_index(drop=True)

    def events(self) -> list[dict]:
        """The errors of the twin, and of the control."""
        real, twin = map(self._events, self.rows)
        known, control = measures.profile(real), measures.shuffled(real, ["source", "target"])
        return [measures.errors(known, measures.profile(own)) for own in (twin, control)]

    def columns(self, of: str) -> list[float]:
        """The worst errors of the columns of the "rows" or "nodes", and the control's last."""
        tables = self.rows if of == "rows" else (self.real.nodes.rows, self.twin.node_rows)
        (real, categories), (twin, _) = (_numbers(own, self.treatments[of]) for own in tables)
        control = measures.column_errors(real, measures.shuffled(real, []), categories)
        return [*measures.column_errors(real, twin, categories).values(), control["correlations"]]

    def structure(self) -> list[float]:
        """The mean error of the graph, with columns and without; and its pairs that are real."""
        graph, plan = self.real.table.graph, self.job.table.plan
        bare = cf.twin(self.path, only_graph=True, seed=SEED, **self.reading)
        found = [cf.describe(own, structure=True)["structure"] for own in (graph, self.twin, bare)]
        real, *twins = (np.array([own[name] for name in STRUCTURE], float) for own in found)
        pairs = np.sort(plan.nodes.pattern[plan.graph.wirings[0].pairs], axis=1)
        keys = (np.sort(own, axis=1) @ [graph.n_nodes, 1] for own in (pairs, skeleton(graph).edges))
        return [*(np.nanmean(np.abs(own - real)) for own in twins), np.isin(*keys).mean()]

    def neighbours(self) -> dict[str, list[float]]:
        """For each column of nodes, its likeness in the real table, the twin and the control."""
        found, key = {}, self.real.nodes.key
        tables = [*zip(self.rows, (self.real.nodes.rows, self.twin.node_rows), strict=True)]
        for place, (rows, nodes) in enumerate([*tables, tables[0]]):
            frame, categories = _numbers(nodes, self.treatments["nodes"])
            frame = frame.astype(dict.fromkeys(categories, str)).loc[:, frame.nunique() > 1]
            frame = measures.shuffled(frame, []) if place == 2 else frame
            index = pd.Index(nodes[key].to_pandas())
            ends = np.sort([index.get_indexer(rows[n].to_pandas()) for n in self.real.end_names], 0)
            edges = np.unique(ends.T[(ends[0] >= 0) & (ends[0] != ends[1])], axis=0)
            for name in frame:
                found.setdefault(name, []).append(measures.likeness(frame[name], edges))
            if label := LABELS.get(self.name):
                accuracy = measures.propagation(edges, frame[label])
                found.setdefault(f"{label}, propagated", []).append(accuracy)
        return found

    def queries(self, source: str, queries: dict[str, str]) -> dict[str, list[float]]:
        """Each query's result on the real file, on the twin's, and on the control."""
        found = {title: [] for title in queries}
        for place, path in enumerate((self.path, self.out, self.path)):
            frame = duckdb.sql(f"FROM {source.format(path)}").df()
            ends = list(frame.columns[list(self.real.table.schema.ends)])
            duckdb.register("t", measures.shuffled(frame, ends) if place == 2 else frame)
            for title, query in queries.items():
                found[title].append(duckdb.sql(f"SELECT {query}").fetchall()[0][0])
        return found


def _show(titles: list[str], rows: dict[str, list[float]], form: str = "{:.3f}") -> None:
    print()
    header(*titles)
    for name, values in rows.items():
        row(name, *("" if np.isnan(value) else form.format(value) for value in values))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.events")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only the files with one of these in their names")
    given = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    events, control, columns, structure, neighbours, queries = {}, [], {}, {}, {}, {}
    for listed in pd.read_csv(given.folder / "tables.tsv", sep="\t").fillna("").itertuples():
        if given.names and not any(name in listed.file for name in given.names):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            case = Case(given.folder, listed, Path(scratch))
            for (name, source), asked in QUERIES.items():
                queries |= case.queries(source, asked) if name == case.name else {}
        if case.real.clock:
            twin, shuffled = case.events()
            events[case.name] = list(twin.values())
            control.append(list(shuffled.values()))
        columns |= {f"{case.name}, {of}": case.columns(of) for of in case.treatments}
        structure[case.name] = case.structure()
        if case.real.nodes:
            neighbours |= {f"{case.name}: {name}": own for name, own in case.neighbours().items()}
    if events:
        medians = (pd.DataFrame(own).median().tolist() for own in (events.values(), control))
        events |= dict(zip(("median", "shuffled, median"), medians, strict=True))
    _show(["", *measures.LAWS, "habits", *measures.TOTALS], events)
    _show(["", "ks", "shares", "correlations", "shuffled correlations"], columns)
    _show(["", "graph's error", "with --only-graph", "real pairs"], structure)
    _show(["Neighbours' likeness", "real", "twin", "shuffled"], neighbours)
    _show(["Query", "real", "twin", "shuffled"], queries, "{:,.0f}")


if __name__ == "__main__":
    main()
