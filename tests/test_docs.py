"""The examples of each page run in order, in a folder with the files that they speak of."""

import json
import re
import shlex
from pathlib import Path

import pytest
from samples import labelled, prose, treebank, trees

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, run, tmp_path, hub):
    (tmp_path / "corpus.txt").write_text("\n".join(prose(150)), "utf-8")
    (tmp_path / "test.txt").write_text("\n".join(prose(10, seed=1)), "utf-8")
    (tmp_path / "documents.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in prose(20, seed=2)))
    (tmp_path / "tickets.csv").write_text(
        "\n".join(["text,label", *map(",".join, zip(*labelled(99), strict=True))]), "utf-8"
    )
    for name, seed in (("train", 0), ("test", 1)):
        (tmp_path / f"{name}.conllu").write_text(treebank(seed=seed), "utf-8")
        (tmp_path / f"{name}.ptb").write_text("\n".join(trees(seed=seed)), "utf-8")
    (tmp_path / "parallel").mkdir()
    for language, alphabet in {"en": "aeiou", "el": "αειου"}.items():
        text = "\n".join(prose(40, seed=3)).translate(str.maketrans("aeiou", alphabet))
        (tmp_path / "parallel" / f"{language}.txt").write_text(text, "utf-8")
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
