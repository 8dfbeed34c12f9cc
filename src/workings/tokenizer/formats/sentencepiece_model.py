"""SentencePiece's `.model`. The numbers here are those of its sentencepiece_model.proto."""

import base64

import numpy as np

from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import SENTENCEPIECE
from workings.documents.chunk import as_bytes
from workings.tokenizer.added import AddedToken
from workings.tokenizer.components import refuse
from workings.tokenizer.description import Description, regex_split, space_decoders
from workings.tokenizer.formats import protobuf
from workings.tokenizer.formats.implied_merges import implied_merges, require_implied
from workings.tokenizer.splitters import classes_pattern

_PIECE, _TRAINER, _NORMALIZER, _DENORMALIZER = 1, 2, 3, 5
_TEXT, _SCORE, _TYPE = 1, 2, 3
_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED, _UNUSED, _BYTE = range(1, 7)
_MODEL_TYPE, _VOCAB_SIZE, _SPACE_AS_SUFFIX, _BYTE_FALLBACK, _UNKNOWN_ID = 3, 4, 24, 35, 40
_NAME, _CHARSMAP, _ADD_PREFIX, _SQUEEZE, _ESCAPE = range(1, 6)
_MODEL_TYPES = {1: "Unigram", 2: "BPE", 3: "word", 4: "char"}


def parse(content: bytes) -> Description:
    parts = list(protobuf.fields(content))
    pieces = [dict(protobuf.fields(value)) for number, value in parts if number == _PIECE]
    specs = {
        number: dict(protobuf.fields(value)) for number, value in parts if number != _PIECE and number <= _DENORMALIZER
    }
    trainer, normalizer = specs[_TRAINER], specs[_NORMALIZER]
    spellings = [piece[_TEXT].decode() for piece in pieces]
    types = np.array([p.get(_TYPE, _NORMAL) for p in pieces])
    scores = np.array([piece.get(_SCORE, 0.0) for piece in pieces])
    kind = _MODEL_TYPES[trainer.get(_MODEL_TYPE, 1)]
    unsupported = {
        f"of type {kind}": kind not in ("Unigram", "BPE"),
        "with treat_whitespace_as_suffix": trainer.get(_SPACE_AS_SUFFIX),
        "without escape_whitespaces": not normalizer.get(_ESCAPE, 1),
        "with a denormalizer": specs.get(_DENORMALIZER, {}).get(_CHARSMAP),
        "of type BPE with unused pieces": kind == "BPE" and _UNUSED in types,
    }
    for name in (name for name, applies in unsupported.items() if applies):
        refuse("SentencePiece model", name)

    def of_type(*wanted: int) -> list[int]:
        return np.flatnonzero(np.isin(types, wanted)).tolist()

    [unknown] = of_type(_UNKNOWN)
    own = of_type(_USER_DEFINED)
    prefix = bool(normalizer.get(_ADD_PREFIX, 1))
    model = {
        "type": kind,
        "byte_fallback": bool(trainer.get(_BYTE_FALLBACK)),
        "hidden": of_type(_UNKNOWN, _CONTROL, _UNUSED, _BYTE),
    }
    added = [AddedToken(id, spellings[id]) for id in of_type(_UNKNOWN, _CONTROL)]
    merges = np.zeros((0, 4), np.int32)
    if kind == "BPE":
        model |= {"unk_token": spellings[unknown], "fuse_unk": True}
        added += [AddedToken(id, spellings[id], special=False, normalized=True) for id in own]
        ranks = np.unique(-scores, return_inverse=True)[1]
        merges = implied_merges({as_bytes(spellings[id]): id for id in of_type(_NORMAL)}, ranks)
    else:
        model |= {"unk_id": unknown, "single_precision": True}
        scores[own] = [0.1 * (len(as_bytes(spellings[id])) - 1) for id in own]
    rules = {"type": "SentencePiece", "charsmap": base64.b64encode(normalizer.get(_CHARSMAP, b"")).decode()}
    options = {
        "protected": [spellings[id] for id in own],
        "prefix": prefix,
        "squeeze": bool(normalizer.get(_SQUEEZE, 1)),
    }
    normalizers = [rules | options]
    decoders = space_decoders("▁", strip=prefix)
    return Description(model, spellings, normalizers, decoders=decoders, added=added, merges=merges, scores=scores)


def write(description: Description, path: PathLike) -> None:
    """For what `sp-bpe` and `unigram` train. A `▁` in the text is a space to SentencePiece, so it can have no token."""
    splits = [[regex_split(classes_pattern(single))] for single in (False, True)]
    if description.pre_tokenizers not in splits or description.normalizers != [{"type": "Prepend", "prepend": " "}]:
        cause = ".model holds only what sp-bpe and unigram train, without lower case or a normal form"
        raise UsageError(cause, "Export a tokenizer.json.")
    if "<unk>" not in description.ids:
        raise UsageError(".model needs a token <unk>, and this tokeniser has none", "Export a tokenizer.json.")
    special = {token.id for token in description.added}
    fallback = set(description.fallback_ids.tolist())
    is_bpe = description.model["type"] == "BPE"
    unknown = description.ids["<unk>"]
    if is_bpe:
        require_implied(description, sorted(set(description.ids.values()) - special - fallback), ".model")
    types = dict.fromkeys(fallback, _BYTE) | dict.fromkeys(special, _CONTROL) | {unknown: _UNKNOWN}
    pieces = []
    for id, spelling in enumerate(description.spellings):
        kind = types.get(id, _NORMAL)
        if kind == _NORMAL and ("▁" in spelling or "\0" in spelling):
            raise UsageError(f".model cannot hold the token {spelling!r}", "Export a tokenizer.json.")
        text = spelling.replace(" ", "▁")
        score = float(-id if is_bpe else description.scores[id])
        pieces.append(protobuf.message({_PIECE: protobuf.message({_TEXT: as_bytes(text), _SCORE: score, _TYPE: kind})}))
    trainer = {_MODEL_TYPE: 2 if is_bpe else 1, _VOCAB_SIZE: len(pieces), _BYTE_FALLBACK: 1, _UNKNOWN_ID: unknown}
    normalizer = protobuf.message({_NAME: b"identity", _ADD_PREFIX: 1, _SQUEEZE: 0})
    specs = protobuf.message({_TRAINER: protobuf.message({**trainer}), _NORMALIZER: normalizer})
    with exporting(path, SENTENCEPIECE) as file:
        file.write(b"".join(pieces) + specs)
