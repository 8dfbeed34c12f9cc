"""The examples of each page run in order, in a folder with the files that they speak of.

A block that opens with ```text title="Output" holds exactly what the example before it prints.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import xlsxwriter
from samples import labelled, name_columns, prose, treebank, trees

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
HINDI = str.maketrans("aeiouthsrnd", "ािीोुतहसरनद")
OUTPUT_FENCE = '```text title="Output"'
EXAMPLE = re.compile(
    rf"^```(?P<language>sh|python)\n(?P<code>.*?)^```\n(?:\n{OUTPUT_FENCE}\n(?P<output>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)


@dataclass
class Example:
    language: str
    code: str
    output: str | None


def examples(page):
    return [Example(**match.groupdict()) for match in EXAMPLE.finditer(page.read_text("utf-8"))]


def run_commands(script, run):
    """Run the script's `workings` commands, and return what they print."""
    printed = ""
    for line in script.replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["workings"] and words[1] not in ("demo", "serve"):
            outcome = run(*words[1:])
            assert outcome.status == 0, (words, outcome.err)
            printed += outcome.out
    return printed


@pytest.fixture
def files(tmp_path):
    records, rows = [json.dumps({"text": text}) for text in prose(20, seed=2)], list(zip(*labelled(99), strict=True))
    contents = {
        "corpus.txt": prose(150),
        "test.txt": prose(10, seed=1),
        "junk.txt": [f"buy now {number} cheap cheap" for number in range(50)],
        "documents.jsonl": records,
        "crawl/a.jsonl": records[:10],
        "crawl/b.jsonl": records[10:],
        "tickets.csv": ["text,label", *map(",".join, rows)],
        "hindi.txt": [text.translate(HINDI) for text in prose(100, seed=4)],
        "parallel/en.txt": prose(40, seed=3),
        "parallel/hi.txt": [text.translate(HINDI) for text in prose(40, seed=3)],
    }
    for name, seed in (("train", 0), ("test", 1)):
        contents |= {f"{name}.conllu": [treebank(seed=seed)], f"{name}.ptb": trees(seed=seed)}
        contents[f"{name}.conll"] = [name_columns(seed=seed)]
    for name, lines in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    for name, fixture in {
        "model.binary": "trie.binary",
        "en.arpa.bin": "pieces.binary",
        "en.sp.model": "pieces.model",
    }.items():
        shutil.copy(ROOT / "tests/fixtures/kenlm" / fixture, tmp_path / name)
    for name, table in {"tickets": [("Text", "Topic"), *rows], "new": [("Text",), *(row[:1] for row in rows)]}.items():
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, run, files, hub, capsys, request):
    names = {}
    for example in examples(page):
        for repository in re.findall(r"hf:([\w./-]+)", example.code):
            hub(repository)
        if "lid.176.ftz" in example.code:
            shutil.copy(request.getfixturevalue("lid_176"), ".")
        if example.language == "python":
            exec(example.code, names)
            printed = capsys.readouterr().out
        else:
            printed = run_commands(example.code, run)
        if example.output is not None:
            assert printed == example.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_output_follows_its_example(page):
    checked = [example for example in examples(page) if example.output is not None]
    assert len(checked) == page.read_text("utf-8").count(OUTPUT_FENCE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
