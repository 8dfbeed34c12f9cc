"""Tokenisers that people already use give the ids of their home libraries."""

import base64
import gzip
import json
import shutil
from pathlib import Path

import pytest
import sentencepiece
import tiktoken
import tokenizers
from proofs import assert_proves_itself
from samples import mixed_text, prose
from tokenizers import Regex, normalizers, pre_tokenizers

import workings as wk
from workings.tokenizer import scanners

BERT, T5, XLM = "google-bert/bert-base-uncased", "google-t5/t5-small", "FacebookAI/xlm-roberta-base"
HUB = [
    *("openai-community/gpt2", "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    *(BERT, "google-bert/bert-base-multilingual-cased", T5, XLM),
]
SPECIAL = [
    "a <|endoftext|> b",
    "<s>a  <mask>b</s> ",
    "[CLS]x [MASK]",
    "a<extra_id_0>b <unk>",
    "＜/s＞",
    "a\U0001d16d\u0301\U0001d165",
]
CHARACTERS = [chr(code) for code in (*range(0x32000), *range(0xE0000, 0xE0200), 0xF0000) if not 0xD800 <= code < 0xE000]
EVERY_CHARACTER = [" ".join(f"a{c}b {c}1{c}" for c in CHARACTERS[i : i + 50]) for i in range(0, len(CHARACTERS), 50)]


@pytest.fixture(scope="module", params=HUB)
def pair(request, hub):
    home = tokenizers.Tokenizer.from_file(hub(request.param))
    return wk.load(f"hf:{request.param}"), home


def assert_same(ours, expected, texts, **options):
    for text, ids, wanted in zip(texts, ours.encode(texts, **options), expected, strict=True):
        assert ids == wanted, ascii(text[:200])


def assert_as_home(ours, home, texts):
    assert_same(ours, [found.ids for found in home.encode_batch_fast(texts)], texts, allow_special=True)


def test_ids_on_generated_text(pair):
    assert_as_home(*pair, mixed_text(10_000) + SPECIAL)


@pytest.mark.slow
def test_ids_on_every_character(pair):
    assert_as_home(*pair, EVERY_CHARACTER)


def test_ids_on_21_languages(pair, parallel):
    assert_as_home(*pair, parallel)


def test_workings_prove_themselves(pair):
    for text in ("Unbelievable cats: 中文, नमस्ते 🙂\n\tcafé", *mixed_text(5)):
        assert_proves_itself(pair[0].explain(text), changes=10)


def test_offsets_and_decoding(pair):
    ours, home = pair
    for text in [*prose(5), "Héllo, wörld! It's 2024: ﬁne 中文 😀 İ", "a <mask> b"]:
        expected = home.encode(text)
        assert [(token.start, token.end) for token in ours.locate(text, allow_special=True)] == expected.offsets
        ids = home.encode(text, add_special_tokens=False).ids
        assert ours.decode(expected.ids) == home.decode(ids, skip_special_tokens=False)


def test_saving_and_exporting_keep_the_ids(pair, tmp_path):
    ours, _ = pair
    ours.save(tmp_path / "t.wk")
    ours.export(tmp_path / "t.json")
    assert_as_home(
        wk.load(tmp_path / "t.wk"), tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")), mixed_text(500) + SPECIAL
    )


def test_special_tokens_are_text_by_default(pair):
    ours, _ = pair
    special = {token.id for token in ours.description.added} - {ours.unknown_id}
    assert not special & {id for ids in ours.encode(SPECIAL, template=False) for id in ids}


@pytest.mark.parametrize("repository", [BERT, "google-bert/bert-base-multilingual-cased"])
def test_vocab_txt(repository, hub, tmp_path):
    shutil.copy(hub(repository, "vocab.txt"), tmp_path / "vocab.txt")
    assert_as_home(
        wk.load(tmp_path / "vocab.txt"), tokenizers.Tokenizer.from_file(hub(repository)), mixed_text(2000) + SPECIAL
    )


@pytest.mark.parametrize(("repository", "name"), [(T5, "spiece.model"), (XLM, "sentencepiece.bpe.model")])
def test_published_sentencepiece_models(repository, name, hub, parallel):
    texts = parallel + mixed_text(10_000) + SPECIAL + EVERY_CHARACTER[::5]
    assert_same(
        wk.load(hub(repository, name)), sentencepiece.SentencePieceProcessor(hub(repository, name)).encode(texts), texts
    )


@pytest.mark.parametrize(("repository", "name"), [(T5, "spiece.model"), (XLM, "sentencepiece.bpe.model")])
def test_published_sentencepiece_models_prove_their_tokens(repository, name, hub):
    model = wk.load(hub(repository, name))
    for text in ("Unbelievable cats: 中文, नमस्ते 🙂🙂", *mixed_text(5)):
        assert_proves_itself(model.explain(text), changes=10)


@pytest.mark.parametrize("model_type", ["bpe", "unigram"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"user_defined_symbols": ["the", "ﬁ", "a'"], "add_dummy_prefix": False},
        {"split_by_whitespace": False},
        {
            "byte_fallback": True,
            "normalization_rule_name": "identity",
            "remove_extra_whitespaces": False,
            "allow_whitespace_only_pieces": True,
        },
    ],
)
def test_sentencepiece_options(model_type, options, tmp_path):
    corpus = iter(prose() + mixed_text(2000))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=corpus,
        model_prefix=tmp_path / "m",
        model_type=model_type,
        vocab_size=2700,
        hard_vocab_limit=False,
        minloglevel=2,
        **options,
    )
    texts, home = (
        prose(50, seed=1) + mixed_text(3000, seed=1),
        sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model")),
    )
    ours = wk.load(tmp_path / "m.model")
    assert_same(ours, home.encode(texts), texts)
    assert ours.decode(ours.encode(texts[:50])) == texts[:50]


def test_o200k_base(shared, parallel, monkeypatch):
    from tiktoken_ext import openai_public

    path = shared / "reference/o200k_base.tiktoken.gz"
    lines = map(bytes.split, gzip.decompress(path.read_bytes()).splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    ours, home = wk.load(path), tiktoken.Encoding(**openai_public.o200k_base())
    assert ours.encode("Linköping University") == [4709, 573, 20503, 4923]
    texts = parallel + mixed_text(10_000) + SPECIAL + EVERY_CHARACTER
    assert_same(ours, [home.encode(text, allowed_special="all") for text in texts], texts, allow_special=True)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A tokenizer.json whose vocabulary spells the generated text, and whose tokens would cross any missing cut."""
    home = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="?"))
    home.train_from_iterator(
        mixed_text(3000), tokenizers.trainers.BpeTrainer(vocab_size=3500, special_tokens=["?"], show_progress=False)
    )
    return home.to_str()


COMPONENTS = [
    *(normalizers.NFC(), normalizers.NFD(), normalizers.NFKC(), normalizers.NFKD()),
    *(normalizers.Lowercase(), normalizers.StripAccents(), normalizers.Strip(), normalizers.Prepend("▁")),
    *(normalizers.Replace(" ", "▁"), normalizers.Replace("''", '"'), normalizers.Replace(Regex(" {2,}"), " ")),
    *(pre_tokenizers.Whitespace(), pre_tokenizers.Punctuation(), pre_tokenizers.Digits()),
    *(
        pre_tokenizers.Metaspace(prepend_scheme=scheme, split=scheme != "first")
        for scheme in ("always", "first", "never")
    ),
    *(pre_tokenizers.Split(Regex(r"\p{L}{1,3}|\s"), "removed", invert) for invert in (False, True)),
    pre_tokenizers.Split("a", "isolated"),
    *(
        pre_tokenizers.Split(Regex(scanners.pattern(style, single)), "isolated")
        for style in range(5)
        for single in (False, True)
    ),
]


@pytest.mark.parametrize("component", COMPONENTS, ids=lambda component: type(component).__name__)
def test_each_component(component, small, tmp_path):
    home = tokenizers.Tokenizer.from_str(small)
    setattr(home, "normalizer" if isinstance(component, normalizers.Normalizer) else "pre_tokenizer", component)
    added = [{"content": "the", "single_word": True}, {"content": "Hello", "rstrip": True, "normalized": False}]
    home.add_tokens(
        [tokenizers.AddedToken(**token) for token in added[isinstance(component, pre_tokenizers.Metaspace) :]]
    )
    home.save(str(tmp_path / "t.json"))
    ours = wk.load(tmp_path / "t.json")
    assert_as_home(ours, home, mixed_text(6000, seed=1))
    for text in mixed_text(50):
        assert [token.id for token in ours.locate(text, allow_special=True)] == home.encode(text).ids


@pytest.mark.parametrize(
    ("key", "value", "name"),
    [
        ("normalizer", {"type": "Unheard"}, "Unheard"),
        ("pre_tokenizer", {"type": "Unheard"}, "Unheard"),
        ("pre_tokenizer", {"type": "Split", "pattern": {"String": "a"}, "behavior": "Unheard"}, "Split"),
        ("decoder", {"type": "Unheard"}, "Unheard"),
        ("model", {"type": "BPE", "vocab": {"a": 0}, "merges": [], "dropout": 0.1}, "dropout"),
        ("model", {"type": "WordLevel", "vocab": {"a": 0}}, "WordLevel"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(key, value, name, small, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(small) | {key: value}))
    with pytest.raises(wk.FormatError, match=f"{name}.* cannot be reproduced exactly"):
        wk.load(tmp_path / "t.json")


@pytest.mark.parametrize("name", ["tokenizer.json", "spiece.model"])
def test_a_cut_file_is_refused(name, hub, tmp_path):
    content = Path(hub(T5, name)).read_bytes()
    for length in (0, 1000, len(content) // 2, len(content) - 10):
        (tmp_path / name).write_bytes(content[:length])
        with pytest.raises(wk.FormatError, match="not a"):
            wk.load(tmp_path / name)
