"""Run the named sections, or all, and write their tables into docs/benchmarks.md."""

import re
import sys
from importlib import import_module

from benchmarks.common import ROOT

PAGE = ROOT / "docs/benchmarks.md"


def markdown(rows):
    header, *body = ([str(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def main(names):
    sections = re.findall(r"<!-- (\w+) -->", PAGE.read_text())
    if unknown := set(names) - set(sections):
        sys.exit(f"No section {', '.join(unknown)}. There are: {' '.join(sections)}")
    for name in names or sections:
        tables = "\n\n".join(map(markdown, import_module(f"benchmarks.{name}").tables()))
        print(f"\n{name}\n\n{tables}", flush=True)
        before, rest = PAGE.read_text().split(f"<!-- {name} -->")
        after = rest.split(f"<!-- /{name} -->")[1]
        PAGE.write_text(f"{before}<!-- {name} -->\n{tables}\n<!-- /{name} -->{after}")


if __name__ == "__main__":
    main(sys.argv[1:])
