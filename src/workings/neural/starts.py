"""Where a classifier's weights start: at random, from word vectors, or from a pre-trained encoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.model import Card, Model
from workings.core.progress import log
from workings.core.registry import load_as
from workings.documents.chunk import as_bytes, in_chunks
from workings.documents.training import CachedCorpus, TrainingText
from workings.neural import hub, networks
from workings.neural.machine import Machine
from workings.neural.masked import MaskedModel
from workings.neural.reader import Reader
from workings.neural.settings import Settings
from workings.tokenizer.indexing import Choice, learn_lexicon
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, Lexicon, Units
from workings.vectors.model import Vectors
from workings.vectors.space import Space, unit
from workings.words.language import with_language_of
from workings.words.splitting import Words

_MOST_OTHER_WORDS = 50_000


def open_vectors(source: Any, options: dict[str, Any]) -> Vectors | None:
    """Their length becomes the `dim` among the options."""
    if source is None:
        return None
    vectors = load_as(Vectors, source)
    if options.get("dim") not in (None, dim := vectors.space.dense().shape[1]):
        raise UsageError(f"the vectors have {dim} dimensions", "Leave --dim out.")
    options["dim"] = dim
    return vectors


def from_words(
    settings: Settings,
    texts: Sequence[str],
    units: Units,
    min_count: int | None,
    vocab_size: int | None,
    vectors: Vectors | None,
    labels: int,
    device: str | None,
) -> Machine:
    text = TrainingText(CachedCorpus(in_chunks(map(as_bytes, texts))), "Counting words")
    units = with_language_of(text, units)
    lexicon = learn_lexicon(text, units, Choice.of_frequent(vocab_size, min_count), None)[0]
    reader = Reader(lexicon, settings.context, BOUNDARY, BOUNDARY)
    machine = Machine(networks.blueprint(settings, FIRST_ENTRY + lexicon.size, labels), reader, device=device)
    table = machine.network.get_input_embeddings().weight.requires_grad_(not settings.freeze)
    if vectors is not None:
        rows = {
            id: row
            for id, name in enumerate(lexicon.names(), FIRST_ENTRY)
            if (row := vectors.space.find(name)) is not None
        }
        say = log.info if 2 * len(rows) > lexicon.size else log.warning
        say("%s of the %s words have a vector.", f"{len(rows):,}", f"{lexicon.size:,}")
        table.data *= 0.1
        table.data[list(rows)] = machine.tensor(_scaled(machine, vectors)[list(rows.values())])
    return machine


def with_other_words(machine: Machine, vectors: Vectors) -> Machine:
    """Frequent words that training did not see keep the vectors that they were given."""
    lexicon = machine.reader.units
    if not (isinstance(lexicon, Lexicon) and isinstance(lexicon.units, Words)):
        return machine
    forms = reversed(list(enumerate(vectors.words[:_MOST_OTHER_WORDS])))
    new = {
        as_bytes(lexicon.units.form(word)): row
        for row, word in forms
        if lexicon.find(word) < FIRST_ENTRY and lexicon.units.form(word)
    }
    wider = Lexicon(lexicon.units, Ragged.of_bytes([*lexicon.entries.to_bytes(), *new]))
    table = machine.network.get_input_embeddings()
    added = machine.tensor(_scaled(machine, vectors)[list(new.values())])
    table.weight = torch.nn.Parameter(torch.cat([table.weight.data, added]))
    if machine.is_transformer:
        size = {"config": machine.plan["config"] | {"vocab_size": len(table.weight)}}
    else:
        size = {"words": len(table.weight)}
    return Machine(machine.plan | size, replace(machine.reader, units=wider), machine.network, str(machine.device))


def from_base(base: Any, settings: Settings, labels: int, device: str | None) -> Machine:
    """From the Hub, a folder, or a masked model of ours. With `freeze`, its embeddings stay."""
    if isinstance(base, Model) or Path(base).is_file():
        trained = load_as(MaskedModel, base).machine
        plan = trained.plan | {"kind": "classifier", "config": trained.plan["config"] | {"num_labels": labels}}
        machine = Machine(plan, trained.reader, device=device)
        machine.network.base_model.load_state_dict(trained.network.base_model.state_dict(), strict=False)
    else:
        # What the base was trained for must not pass to the export, where it decides between softmax and sigmoids.
        machine = hub.open_network(base, ("classifier",), device, num_labels=labels, problem_type=None)
    machine.reader = replace(machine.reader, context=min(machine.reader.context, settings.context))
    for module in machine.network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = settings.dropout
    machine.network.get_input_embeddings().requires_grad_(not settings.freeze)
    return machine


def as_vectors(machine: Machine) -> Vectors:
    if not isinstance(lexicon := machine.reader.units, Lexicon):
        raise UsageError("this classifier has no word vectors", "Train dan, rnn, transformer or cbow.")
    table = machine.network.get_input_embeddings().weight.detach().cpu().numpy()
    return Vectors(Space(lexicon, table[FIRST_ENTRY:].copy()), Card({"algorithm": "given"}))


def fingerprint(machine: Machine) -> str:
    return xxhash.xxh3_128_hexdigest(machine.network.get_input_embeddings().weight.detach().cpu().numpy().tobytes())


def _scaled(machine: Machine, vectors: Vectors) -> Array:
    """Centred, and of about the length that random ones have."""
    matrix = vectors.space.dense()
    spread = 0.04 if machine.is_transformer else 0.15
    return (unit(matrix - matrix.mean(axis=0)) * np.sqrt(matrix.shape[1]) * spread).astype(np.float32)
