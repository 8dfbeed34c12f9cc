import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from datatrove.executor import LocalPipelineExecutor
from datatrove.io import DataFolder
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from samples import prose

import workings as wk
from workings.datatrove import ClassifierFilter, LanguageModelFilter

GUIDE = Path(__file__).parent.parent / "docs/guides/clean-a-corpus.md"
GOOD = [text for text in prose(60, seed=5, rare_words=0) if len(text) > 250][:8]
FOREIGN, SPAM, REPEATS = "Η γάτα κοιμάται στον ήλιο.", "buy now 7 cheap cheap", "\n".join([GOOD[0]] * 5)


def save(name, texts):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps({"id": f"{name}{n}", "text": t}) + "\n" for n, t in enumerate(texts)))


def records(folder):
    return [json.loads(line) for file in sorted(Path(folder).iterdir()) for line in gzip.open(file)]


@pytest.fixture
def models(run):
    DataFolder.clear_instance_cache()  # or a folder's name would still mean that of an earlier test
    wk.NgramModel.train(prose(300)).save("lm.wk")
    wk.Classifier.train({"good": prose(50), "junk": [f"buy now {n} cheap cheap" for n in range(50)]}).save("quality.wk")
    save("crawl/a.jsonl", [*GOOD, FOREIGN, SPAM])
    save("crawl/b.jsonl", [REPEATS, *GOOD[:3]])


def test_the_guides_pipeline_keeps_one_copy_of_each_good_document(models, lid_176):
    shutil.copy(lid_176, ".")
    save("english.jsonl", [*GOOD, FOREIGN, SPAM])
    exec(re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[-1], {"wk": wk})
    kept = records("unique")
    assert sorted(record["text"] for record in kept) == sorted(GOOD)
    assert [record["text"] for record in records("repetitive")] == [REPEATS]
    assert FOREIGN in [record["text"] for record in records("foreign")]
    assert {record["metadata"]["filter_reason"] for record in records("foreign")} == {"probability_en"}


def test_workers_give_the_scores_of_our_own_filters(models):
    steps = [LanguageModelFilter("lm.wk", max=5), ClassifierFilter(wk.load("quality.wk"), label="good", min=0.5)]
    LocalPipelineExecutor([JsonlReader("crawl"), *steps, JsonlWriter("kept")], tasks=2, logging_dir="logs").run()
    wk.load("lm.wk").filter("crawl", "fluent.jsonl", max=5)
    wk.load("quality.wk").filter("fluent.jsonl", "clean.jsonl", label="good", min=0.5)
    expected = list(map(json.loads, Path("clean.jsonl").read_text().splitlines()))
    assert len(expected) == len(GOOD) + 4
    for record, own in zip(records("kept"), expected, strict=True):
        assert own.items() <= (record | record["metadata"]).items()


def test_a_mistake_shows_before_the_pipeline_runs(models):
    with pytest.raises(wk.UsageError, match="bits per byte"):
        LanguageModelFilter("lm.wk", max=500)
    with pytest.raises(wk.UsageError, match="no label called 'bad'"):
        ClassifierFilter("quality.wk", label="bad")
