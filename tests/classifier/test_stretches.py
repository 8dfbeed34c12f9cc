"""Workings on scripts without spaces."""

import random

import numpy as np
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.classifier.stretches import Written, words_by_field
from workings.classifier.syllables import inside_syllables
from workings.explain.steps import Formula, Tokens

# A word for each of two labels, and words that say nothing.
LANGUAGES = {
    "Thai": ("อร่อย", "สกปรก", "อาหาร วันนี้ ร้าน ที่ เรา ไป กิน กับ เพื่อน ข้าว เมื่อวาน โต๊ะ"),
    "Chinese": ("好吃", "失望", "今天 我们 这家 餐厅 朋友 觉得 米饭 昨天 桌子 晚上 iPhone 2024"),
    "Japanese": ("美味しい", "クレーム", "今日 友達 この 店 で 料理 は 昨夜 を 駅前 の"),
    "Lao": ("ແຊບຫຼາຍ", "ເປື້ອນ", "ອາຫານ ມື້ນີ້ ຮ້ານ ເຮົາ ໄປ ກິນ ກັບ ໝູ່ ເຂົ້າ ໂຕະ"),
    "Khmer": ("ឆ្ងាញ់", "កខ្វក់", "ម្ហូប ថ្ងៃនេះ ហាង យើង ទៅ ញ៉ាំ ជាមួយ មិត្ត បាយ តុ"),
    "Burmese": ("ကောင်းတယ်", "ညစ်ပတ်", "အစား ဒီနေ့ ဆိုင် သွား စား သူငယ်ချင်း ထမင်း မနေ့က စားပွဲ"),
}


def reviews(language, count, seed):
    good, bad, others = LANGUAGES[language]
    rng, texts, labels = random.Random(seed), [], []
    for number in range(count):
        words = rng.choices(others.split(), k=7)
        words.insert(rng.randrange(8), (good, bad)[number % 2])
        texts.append("".join(words))
        labels.append(("good", "bad")[number % 2])
    return texts, labels


def marked(working):
    return next(step for step in working.steps if isinstance(step, Tokens))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_word_that_decides_is_marked_whole_and_the_parts_add_up(language):
    model = wk.Classifier.train(*reviews(language, 300, 0), algorithm="svm", threads=1)
    for text, label in zip(*reviews(language, 10, 1), strict=True):
        working, word = model.explain(text), LANGUAGES[language][label == "bad"]
        row = marked(working)
        assert "".join(row.tokens).lower() == text.lower()
        strongest = row.tokens[int(np.argmax([part.value for part in row.labels]))]
        assert word in strongest and len(strongest) < len(word) + 12 and f"“{strongest}” adds most" in working.answer
        lead = next(step for step in working.steps if isinstance(step, Formula) and step.name == "lead")
        bias = model.head.bias[model.labels.index(label)] - model.head.bias[1 - model.labels.index(label)]
        assert sum(part.value for part in row.labels) + bias == pytest.approx(lead.value)
    assert_proves_itself(working, changes=8)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "naive-bayes", "alpha": 0},
        {"algorithm": "svm", "char_ngrams": (2, 4)},
        {"algorithm": "dan", "dim": 16, "epochs": 10},
    ],
    ids=str,
)
def test_other_models_mark_stretches(options):
    model = wk.Classifier.train(*reviews("Chinese", 200, 0), threads=1, **options)
    working = model.explain("今天我们觉得好吃，OK 鑫淼")
    assert_proves_itself(working, changes=8)
    assert "好吃" in working.answer and {"，", "ok"} <= set(marked(working).tokens)
    assert options["algorithm"] != "naive-bayes" or "unknown to the model: “，”, “ok”, “鑫淼”" in working.render()


def test_tokens_that_split_a_character_are_shown_together():
    texts, labels = reviews("Thai", 200, 0)
    tokenizer = wk.Tokenizer.train(["plain English"], vocab_size=260)
    model = wk.Classifier.train(texts, labels, algorithm="svm", order=4, tokenizer=tokenizer, threads=1)
    working = model.explain(texts[0])
    assert "".join(marked(working).tokens) == texts[0] and working.check()


def test_a_field_has_the_tokens_that_it_has_in_the_joined_text():
    tokenizer = wk.Tokenizer.train(["zzz"], vocab_size=257)
    assert words_by_field(tokenizer, {"a": "hi", "b": " ", "c": "yo", "d": "k"}) == {"a": 2, "b": 0, "c": 4, "d": 3}


@pytest.mark.parametrize("seed", range(30))
def test_stretches_hold_every_word_once_and_cross_no_space_or_field(seed):
    rng, units = random.Random(seed), wk.Words()
    pieces = [*"".join(words for own in LANGUAGES.values() for words in own), *" \n\u200b,。🌧\ud800" * 8]
    fields = {name: "".join(rng.choices(pieces, k=rng.randrange(60))) for name in "ab"}
    text = "\n\n".join(fields.values()) if all(own.strip() for own in fields.values()) else fields["a"]
    words = units.split(text)
    written = Written.of(words, text, units, {"a": len(units.split(fields["a"])), "b": 0})
    stretches = written.stretches(np.array(rng.choices([0, 0.1, -1, 1, 5, np.inf, -np.inf], k=len(words))))
    assert [place for stretch in stretches for place in stretch.places] == list(range(len(words)))
    for stretch in stretches:
        assert len(written.fields_of(stretch.places)) == 1
        assert len(stretch.places) == 1 or (stretch.text in text and len(stretch.text.split()) == 1)


@pytest.mark.parametrize(
    "syllables",
    [
        "อา หาร อร่อย มาก แต่ บริ การ แย่",
        "ประ เทศ ไทย เมือง สวย เรียน ด้วย ตัว เอง",
        "ເມືອງ ວຽງ ຈັນ ແຊບ ຫຼາຍ",
        "ប្រ ទេស កម្ពុ ជា",
        "ဝန် ဆောင် မှု ကမ္ဘာ",
        "こ の サービス は ちょっ と",
    ],
)
def test_no_cut_falls_inside_a_syllable(syllables):
    text = syllables.replace(" ", "")
    inside = inside_syllables(text)
    assert "".join(c if n in inside else f" {c}" for n, c in enumerate(text)).strip() == syllables
