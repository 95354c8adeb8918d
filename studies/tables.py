"""Markdown tables, printed a row at a time, as a study may run for long."""


def row(*cells: object) -> None:
    """Print one row."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    """Print the names of the columns, and the rule under them."""
    row(*cells)
    row(*["---"] * len(cells))
