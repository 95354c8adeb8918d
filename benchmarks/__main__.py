"""`python -m benchmarks [PART ...] [--quick]` prints a Markdown table for each part."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.tools import Settings

PARTS = (
    "generating",
    "fitting",
    "two_mode",
    "directed",
    "overlapping",
    "hubs",
    "large_hubs",
    "commands",
    "twins",
    "tables",
    "scaling",
    "reading",
    "billion",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--quick", action="store_true", help="small sizes, to try it out")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--douban", type=Path, default=Path("../shared/data/graphs/douban.txt.gz"))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    settings = Settings(given.repeats, given.quick, given.douban)
    for part in given.parts or PARTS:
        print(f"\n## {part.capitalize()}\n\n| Work | Ours | Against | Ratio | Target |")
        print("| --- | --- | --- | --- | --- |")
        for row in import_module(f"benchmarks.{part}").run(settings):
            print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
