"""The examples of each page run in order, in a folder with the files that they speak of."""

import json
import re
import shlex
from pathlib import Path

import pytest
import xlsxwriter
from samples import labelled, prose, treebank, trees

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
HINDI = str.maketrans("aeiouthsrnd", "ािीोुतहसरनद")


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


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
    for name, lines in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    for name, table in {"tickets": [("Text", "Topic"), *rows], "new": [("Text",), *(row[:1] for row in rows)]}.items():
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, run, files, hub):
    names = {}
    for language, code in examples(page):
        for repository in re.findall(r"hf:([\w./-]+)", code):
            hub(repository)
        if language == "python":
            exec(code, names)
            continue
        for words in (shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines()):
            if words[:1] == ["workings"] and words[1] not in ("demo", "serve"):
                outcome = run(*words[1:])
                assert outcome.status == 0, (words, outcome.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
