"""Makes the tables of README.md and docs/benchmarks.md from results.json: python benchmarks/tables.py

A page has `<!-- results: NAME -->` and `<!-- end -->` around each table, where NAME is a job or `headlines`.
"""

import json
import re
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks" / "results.json"
PAGES = [ROOT / "README.md", ROOT / "docs" / "benchmarks.md"]
BLOCK = re.compile(r"<!-- results: (?P<name>[\w-]+) -->\n.*?<!-- end -->", re.DOTALL)
HEADLINES = (
    "bpe-train",
    "bpe-encode",
    "arpa-write",
    "lm-score",
    "skip-gram-defaults",
    "classifier-train",
    "spell-norvig",
    "tag",
    "parser-train",
    "parse",
)


def read_results():
    return json.loads(RESULTS.read_text("utf-8"))


def write_results(results):
    RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")


def number(value, digits=3):
    """To so many significant digits, but never with an exponent. What was not measured stays blank."""
    if value is None:
        return ""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{Decimal(f'{value:#.{digits}g}'):f}"


def baseline_of(side, sides):
    """Our first side with as many threads."""
    return next(other for other in sides if other["ours"] and other["threads"] == side["threads"])


def ratio(side, sides):
    baseline = baseline_of(side, sides)
    return None if baseline is side else side["seconds"] / baseline["seconds"]


def markdown_table(columns, rows, text_columns=1):
    rule = ["---"] * text_columns + ["--:"] * (len(columns) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [columns, rule, *rows])


def race_table(sides):
    figures = list(dict.fromkeys(name for side in sides for name in side["figures"]))
    columns = ["", "Threads", "Seconds", "Time ÷ ours", "Whole process (s)", "Peak MB", *figures]
    rows = [
        [
            side["name"],
            str(side["threads"]),
            number(side["seconds"]),
            number(ratio(side, sides), digits=2),
            number(side["process_seconds"]),
            number(side["peak_mb"], digits=1),
            *(number(side["figures"].get(name), digits=4) for name in figures),
        ]
        for side in sides
    ]
    return markdown_table(columns, rows)


def provenance(entry):
    when = f"{entry['date']}, commit {entry['commit']}"
    # An entry that no run wrote was copied from the page as that commit left it.
    origin = f"Not measured again since {when}" if entry.get("copied") else f"Measured on {when}"
    facts = [origin, entry["processor"], f"Python {entry['python']}"]
    for part in entry.get("sides", [entry]):
        facts += [f"{package} {version}" for package, version in part.get("versions", {}).items()]
    if entry.get("repeats", 1) > 1:
        facts.append(f"median of {entry['repeats']} runs")
    return f"*{'; '.join(dict.fromkeys(facts))}.*"


def job_section(name, entry):
    if entry is None:
        return f"`{name}` has not been measured."
    table = race_table(entry["sides"]) if "sides" in entry else markdown_table(entry["columns"], entry["rows"])
    return f"**{entry['title']}** (`{name}`). Data: {entry['data']}.\n\n{table}\n\n{provenance(entry)}"


def headline(entry):
    """Against the peer that does best."""
    sides = entry["sides"]
    peer = min((side for side in sides if not side["ours"]), key=lambda side: ratio(side, sides))
    peaks = " / ".join(number(side["peak_mb"], digits=1) for side in (baseline_of(peer, sides), peer))
    return [entry["title"], entry["data"], peer["name"], str(peer["threads"]), number(ratio(peer, sides), 2), peaks]


def headlines(results):
    rows = [headline(results[name]) for name in HEADLINES if "sides" in results.get(name, {})]
    columns = ["Job", "Data", "Fastest peer", "Threads, each", "Its time ÷ ours", "Peak MB, ours / its"]
    return markdown_table(columns, rows, text_columns=3)


def with_tables(page, results):
    def block(match):
        name = match["name"]
        content = headlines(results) if name == "headlines" else job_section(name, results.get(name))
        return f"<!-- results: {name} -->\n\n{content}\n\n<!-- end -->"

    return BLOCK.sub(block, page)


def write_pages():
    for path in PAGES:
        path.write_text(with_tables(path.read_text("utf-8"), read_results()), "utf-8")


if __name__ == "__main__":
    write_pages()
