"""Annotated sentences, in the terms of CoNLL-U."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from workings.core.errors import FormatError, require_choice
from workings.documents.records import SourceRecord
from workings.documents.spacy_doc import spacy_doc
from workings.explain.steps import Arcs, Step, Tokens
from workings.explain.working import Working

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
BLANK, NO_SPACE = "_", "SpaceAfter=No"
_OTHER_NAMES = {"features": "feats", "pos": "upos", "forms": "form", "lemmas": "lemma", "deprels": "deprel"}
_NUMERALS = list(map(str, range(1000)))  # looking one up is twice as quick as writing it

Offsets = tuple[int, int]  # a start and an end, as for a slice


class Token(NamedTuple):
    """A token as the text has it, which can stand for several words.

    Attributes
    ----------
    form
        Its spelling.
    first, end
        Its words run from `first` up to `end`, which count from 0.
    has_space
        Whether a space follows it.
    """

    form: str
    first: int
    end: int
    has_space: bool


def numerals(numbers: Sequence[int]) -> list[str]:
    """Word numbers as CoNLL-U has them."""
    try:
        return [_NUMERALS[number] for number in numbers]
    except IndexError:
        return list(map(str, numbers))


def column_name(name: str) -> str:
    """One of COLUMNS, or `misc.Key`."""
    column, dot, key = name.strip().partition(".")
    column = _OTHER_NAMES.get(column.lower(), column.lower())
    require_choice("column of CoNLL-U", column, ["misc"] if dot else COLUMNS)
    return column + dot + key


@dataclass(repr=False)
class Sentence:
    """An annotated sentence. Make one with `of`, or get them from `read_treebank` or from a model's `predict`.

    `sentence["upos"]` is a column, with a value for each word, and `sentence["misc.Key"]` is one key of MISC.

    Attributes
    ----------
    columns
        CoNLL-U's columns from `form` to `misc`, by name. A missing value is `_`.
    others
        The cells of ranges and empty nodes, each with the number of words before it.
    comments
        Its comment lines, with their `#`.
    source, lines
        The file that it came from, and each word's line there.
    record
        If it was found in raw text, its document: `record.id`, `record.fields` and `record.text`.
    offsets
        Then also the start and the end of each word, so that `record.text[start:end]` is the word as it was written.
    confidence
        If it was asked for: by column, the probability that each word's value is right.

    Examples
    --------
    >>> sentence = wk.Sentence.of(["dogs", "bark"], upos=["NOUN", "VERB"], head=[2, 0])
    >>> sentence.text, sentence["upos"], sentence.heads
    ('dogs bark', ['NOUN', 'VERB'], [2, 0])
    """

    columns: dict[str, list[str]]
    others: list[tuple[int, list[str]]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    source: str = field(default="the sentences given", compare=False)
    lines: Sequence[int] = field(default=(), compare=False)
    record: SourceRecord | None = field(default=None, compare=False)
    offsets: Sequence[Offsets] = field(default=(), compare=False)
    confidence: Mapping[str, Sequence[float]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, words: Sequence[str], **columns: Sequence[object]) -> "Sentence":
        """Make a sentence from its words and any of their annotations.

        Parameters
        ----------
        words
            Their forms.
        **columns
            A value for each word, in any of `lemma`, `upos`, `xpos`, `feats`, `head`, `deprel`, `deps` and `misc`.
        """
        given = {"form": list(words)} | {column_name(name): list(map(str, values)) for name, values in columns.items()}
        if any(len(values) != len(words) for values in given.values()):
            raise FormatError("the sentence given", "its columns differ in length", "Give each word one value in each.")
        return cls({name: given.get(name) or [BLANK] * len(words) for name in COLUMNS})

    def __len__(self) -> int:
        return len(self.columns["form"])

    def __getitem__(self, column: str) -> list[str]:
        if column in self.columns:
            return self.columns[column]
        if not isinstance(column, str):
            raise TypeError("a Sentence is indexed by column, as in sentence['upos']")
        if not (column := column_name(column)).startswith("misc."):
            return self.columns[column]
        key = column.removeprefix("misc.") + "="
        found = ([item for item in cell.split("|") if item.startswith(key)] for cell in self.columns["misc"])
        return [items[0].removeprefix(key) if items else BLANK for items in found]

    def __setitem__(self, column: str, values: list[str]) -> None:
        if column not in self.columns:
            key = column.removeprefix("misc.") + "="
            kept = ([i for i in cell.split("|") if i != BLANK and not i.startswith(key)] for cell in self["misc"])
            cells = (items + [key + value] * (value != BLANK) for items, value in zip(kept, values, strict=True))
            column, values = "misc", ["|".join(items) or BLANK for items in cells]
        self.columns[column] = values

    @property
    def words(self) -> list[str]:
        """The column `form`."""
        return self.columns["form"]

    @property
    def heads(self) -> list[int]:
        """Each word's head. Words count from 1, and 0 is the root. A head that is not annotated is −1."""
        return [-1 if head == BLANK else int(head) for head in self.columns["head"]]

    @property
    def text(self) -> str:
        """Its tokens, with the spacing that MISC records."""
        return "".join(token.form + " " * token.has_space for token in self.tokens()).rstrip(" ")

    @property
    def opens_paragraph(self) -> bool:
        """Whether it has a comment `newpar` or `newdoc`."""
        return any(comment.lstrip("# ").startswith(("newpar", "newdoc")) for comment in self.comments)

    def tokens(self) -> Iterator[Token]:
        """Give the tokens of its text. A range such as French "du" is one token for several words."""
        ranges, first = {place: cells for place, cells in self.others if "-" in cells[0]}, 0
        while first < len(self):
            cells = ranges.get(first) or [f"-{first + 1}", self.words[first], self.columns["misc"][first]]
            yield Token(cells[1], first, end := int(cells[0].partition("-")[2]), NO_SPACE not in cells[-1])
            first = end

    def copy(self) -> "Sentence":
        """Give a copy whose columns can be replaced, and whose comments changed, without changing this one."""
        copy = object.__new__(type(self))  # several times as quick as `replace`
        vars(copy).update(vars(self), columns=dict(self.columns), comments=list(self.comments))
        return copy

    def _name(self, id: str) -> None:
        """Add the comments that CoNLL-U asks for, where they are missing."""
        keys = {comment.lstrip("# ").partition("=")[0].strip() for comment in self.comments}
        self.comments += [f"# sent_id = {id}"] * ("sent_id" not in keys)
        if "text" not in keys:
            self.comments.append(f"# text = {self.text}")

    def _comment(self, key: str) -> str | None:
        parts = (comment.lstrip("# ").partition("=") for comment in self.comments)
        return next((value.strip() for name, _, value in parts if name.strip() == key), None)

    def _error(self, word: int, cause: str, cure: str) -> FormatError:
        return FormatError(self.source, cause, cure, self.lines[word] if self.lines else None)

    def conllu(self, *, details: bool = False) -> str:
        """Give it as CoNLL-U, with the blank line that ends it.

        Parameters
        ----------
        details
            Add its offsets to MISC as UDPipe's `TokenRange`, and any confidence as `UposConfidence` and so on.
        """
        if details:
            return self._with_details().conllu()
        lines = list(map("\t".join, zip(numerals(range(1, len(self) + 1)), *self.columns.values(), strict=True)))
        for place, cells in reversed(self.others):
            lines.insert(place, "\t".join(cells))
        return "\n".join([*self.comments, *lines, "\n"])

    def _with_details(self) -> "Sentence":
        detailed = self.copy()
        for column, values in self.confidence.items():
            key = column.removeprefix("misc.")
            detailed[f"misc.{key[0].upper()}{key[1:]}Confidence"] = [f"{value:.3f}" for value in values]
        if not self.offsets:
            return detailed
        bare = detailed["misc"]
        notes = [_noted(cell, start, end) for cell, (start, end) in zip(bare, self.offsets, strict=True)]
        detailed["misc"], detailed.others = notes, []
        for first, cells in self.others:
            if "-" in cells[0]:  # a token of several words has the range in their place
                words = slice(first, int(cells[0].partition("-")[2]))
                starts, ends = zip(*self.offsets[words], strict=True)
                notes[words], cells = bare[words], [*cells[:-1], _noted(cells[-1], starts[0], ends[-1])]
            detailed.others.append((first, cells))
        return detailed

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each word, as pandas takes them.

        It has the word's `id` and its columns; and where they are known, its `start`, its `end`, and its
        `upos_confidence` and so on.
        """
        columns: dict[str, Any] = self.columns | {"head": [head if head >= 0 else None for head in self.heads]}
        if self.offsets:
            columns["start"], columns["end"] = zip(*self.offsets, strict=True)
        columns |= {f"{column}_confidence": values for column, values in self.confidence.items()}
        rows = enumerate(zip(*columns.values(), strict=True), 1)
        return [{"id": number, **dict(zip(columns, row, strict=True))} for number, row in rows]

    def to_json(self) -> dict[str, Any]:
        """Give its `text`, and its records as `words`."""
        return {"text": self.text, "words": self.to_records()}

    def to_spacy(self, nlp: "Language | None" = None) -> "Doc":
        """Give it as a spaCy Doc of its own `text`. Otherwise as `Document.to_spacy`.

        Parameters
        ----------
        nlp
            The spaCy pipeline whose vocabulary it is to share. By default, a blank one for any language.
        """
        return Document([replace(self, offsets=())]).to_spacy(nlp)

    def _offsets_from(self, start: int) -> list[Offsets]:
        """Those of its words, if its `text` stands at `start`."""
        offsets = []
        for token in self.tokens():
            words, end = self.words[token.first : token.end], start + len(token.form)
            if "".join(words) == token.form:
                offsets += list(pairwise(accumulate(map(len, words), initial=start)))
            else:
                offsets += [(start, end)] * len(words)
            start = end + token.has_space
        return offsets

    def drawing(self, column: str = "upos") -> Step:
        """Give it as a step of a Working: with arcs if every word has a head, and otherwise as a row of words.

        Parameters
        ----------
        column
            The one that is shown with each word.
        """
        if BLANK in self["head"]:
            return Tokens("", self.words, self[column])
        return Arcs(self.words, self[column], self.heads, self["deprel"])

    def __repr__(self) -> str:
        return self.conllu()

    def __rich__(self) -> Any:
        return Document([self]).__rich__()

    def _repr_html_(self) -> str:
        return Document([self])._repr_html_()


def _noted(misc: str, start: int, end: int) -> str:
    return f"TokenRange={start}:{end}" if misc == BLANK else f"{misc}|TokenRange={start}:{end}"


class Document(list[Sentence]):
    """A list of Sentences. It prints as CoNLL-U."""

    @property
    def text(self) -> str:
        """Its running text, with a blank line between paragraphs."""
        return "".join("\n\n" * s.opens_paragraph + s.text + " " * [*s.tokens()][-1].has_space for s in self).strip()

    def conllu(self, *, details: bool = False) -> str:
        """Give it as CoNLL-U.

        Parameters
        ----------
        details
            Add offsets and any confidence to MISC, as `Sentence.conllu` does.
        """
        return "".join(sentence.conllu(details=details) for sentence in self)

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each word, with the number of its `sentence` from 1, as pandas takes them."""
        return [{"sentence": n, **word} for n, sentence in enumerate(self, 1) for word in sentence.to_records()]

    def to_spacy(self, nlp: "Language | None" = None) -> "Doc":
        """Give it as a spaCy Doc, with its sentences, lemmas, tags, features and trees.

        What `predict` gave keeps its text as it was written, so `token.idx` is a word's `start`, and its record's
        fields are in `doc.user_data["record"]`. Words that share their characters, as in French "du", are one token.

        Parameters
        ----------
        nlp
            The spaCy pipeline whose vocabulary it is to share. By default, a blank one for any language.
        """
        sentences = [sentence for sentence in self if sentence]
        text = self._written_text()
        if text is None:
            text, given, sentences = "", sentences, []
            for sentence in given:
                sentences.append(replace(sentence, offsets=sentence._offsets_from(len(text))))
                text += sentence.text + " " * ([*sentence.tokens()][-1].has_space and sentence is not given[-1])
        doc = spacy_doc(text, [sentence.to_records() for sentence in sentences], nlp)
        if record := self._record():
            doc.user_data["record"] = dict(record.fields)
        return doc

    def _record(self) -> SourceRecord | None:
        """The one that all its sentences came from."""
        return self[0].record if self and all(sentence.record is self[0].record for sentence in self) else None

    def _written_text(self) -> str | None:
        """That of its record, if its sentences are all of that, in order."""
        if not (record := self._record()) or not all(sentence.offsets for sentence in self):
            return None
        end = 0
        for sentence in self:
            starts, ends = zip(*sentence.offsets, strict=True)
            if starts[0] < end or record.text[end : starts[0]].strip():
                return None
            end = ends[-1]
        return None if record.text[end:].strip() else record.text

    def working(self) -> Working:
        """Give a drawing of each sentence."""
        return Working("", self, [sentence.drawing() for sentence in self])

    def __repr__(self) -> str:
        return self.conllu()

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()
