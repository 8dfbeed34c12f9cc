"""Entity recognisers on published networks, such as `hf:dslim/bert-base-NER`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.entities.model import EntityRecognizer
from workings.entities.spans import SpanSteps, WordSpan
from workings.entities.splitter import WordSplitter
from workings.entities.tags import OUTSIDE, is_tag, spans_of
from workings.neural import hub
from workings.neural.base import Neural
from workings.neural.entities_working import Tagging, span_steps
from workings.neural.machine import Machine
from workings.neural.reader import by_length

_IDS_PER_BATCH = 4096


class _Window(NamedTuple):
    """Ids between markers, which answer for some `words`. Their first tokens stand at `places` among the ids."""

    ids: Array
    words: Array
    places: Array


class TokenClassifier:
    """A word takes the best tag of its first token, as in BERT's paper (Devlin et al., 2019)."""

    def __init__(self, machine: Machine, tags: list[str]) -> None:
        self.machine, self.tags = machine, tags
        self.labels = sorted({span.label for tag in tags for span in spans_of([tag])})

    def find(self, sentences: Sequence[Sequence[str]], threads: int | None = None) -> list[list[WordSpan]]:
        """PyTorch chooses its own threads."""
        return [tagging.spans for tagging in self._taggings(sentences)]

    def steps(self, words: Sequence[str]) -> SpanSteps:
        [tagging] = self._taggings([words])
        return span_steps(words, self.tags, tagging)

    def pack(self) -> Stored:
        return Stored({"tags": self.tags}).add("machine", self.machine.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> Self:
        tags = stored.fact("tags", list[str])
        stored.require(OUTSIDE in tags and all(map(is_tag, tags)), "tags", "are not those of spans")
        return cls(Machine.unpack(stored.part("machine"), ("entities",), len(tags)), tags)

    def _taggings(self, sentences: Sequence[Sequence[str]]) -> list[Tagging]:
        offsets = offsets_of([len(words) for words in sentences]).tolist()
        windows = [
            window for words, first in zip(sentences, offsets, strict=False) for window in self._windows(words, first)
        ]
        scores = np.zeros((offsets[-1], len(self.tags)))
        with self.machine.running() as network:
            for batch in by_length([window.ids for window in windows], _IDS_PER_BATCH):
                read = [windows[place] for place in batch]
                outputs = network(**self.machine.batch([window.ids for window in read])).logits.cpu().numpy()
                for window, output in zip(read, outputs, strict=True):
                    scores[window.words] = output[window.places]
        return [self._tagging(scores[first:end]) for first, end in pairwise(offsets)]

    def _tagging(self, scores: Array) -> Tagging:
        chosen = [self.tags[number] for number in scores.argmax(axis=1)]
        probabilities = softmax(scores, axis=1).max(axis=1) if len(scores) else np.zeros(0)
        spans = [
            span._replace(probability=float(probabilities[span.first : span.end].prod())) for span in spans_of(chosen)
        ]
        return Tagging(scores, chosen, probabilities, spans)

    def _windows(self, words: Sequence[str], first_word: int) -> list[_Window]:
        """A long sentence is read in windows that overlap by half. Each answers for the words in its middle."""
        if not words:
            return []
        reader = self.machine.reader
        # The space is part of a word's first token in byte-level BPE. A word with no tokens is read as a separator.
        encoded = reader.encode(Chunk.of([as_bytes(f" {word}") for word in words]))
        tokens = [own if len(own) else np.array([reader.end]) for own in encoded]
        ids, firsts = np.concatenate(tokens), offsets_of(list(map(len, tokens)))[:-1]
        width = reader.context - 2
        stride = max(width // 2, 1)
        starts = ((firsts - stride // 2) // stride * stride).clip(0, max(len(ids) - width, 0))
        windows = []
        for start in np.unique(starts):
            own = np.flatnonzero(starts == start)
            windows.append(
                _Window(reader.marked(ids[start : start + width]), first_word + own, firsts[own] - start + 1)
            )
        return windows


class NeuralRecognizer(Neural, EntityRecognizer):
    """Its probabilities are the network's own, and are not calibrated."""

    variant = "neural-entities"
    _finder_class = TokenClassifier

    def __init__(self, finder: TokenClassifier, splitter: WordSplitter, card: Card) -> None:
        super().__init__(finder, splitter, card)
        self.machine, self._tags = finder.machine, finder.tags

    @classmethod
    def from_hub(cls, source: PathLike) -> Self:
        machine = hub.open_network(source, ("entities",))
        names = machine.network.config.id2label
        tags = [names[number] for number in sorted(names)]
        if OUTSIDE not in tags or not all(map(is_tag, tags)):
            cause = f"the tags of {source} do not mark spans: they are {', '.join(tags[:5])} and so on"
            raise UsageError(cause, "Give a model with tags such as O, B-PER and I-PER.")
        splitter = WordSplitter(parts_hyphens=False)  # as in CoNLL 2003: a lone hyphen would part a double name
        return cls(TokenClassifier(machine, tags), splitter, Card({"algorithm": "bert", "pretrained": True}))

    def sizes(self) -> dict[str, Any]:
        return {"labels": self.labels, **self.machine.sizes()}

    def _output_names(self) -> list[str]:
        return self._tags
