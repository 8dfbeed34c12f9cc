"""From the components of a description to the steps that run. What we cannot reproduce is left to `tokenizers`."""

import base64
from collections.abc import Iterator
from functools import partial
from typing import NoReturn

import regex

from workings.core.errors import UsageError
from workings.documents.chunk import Chunk, as_bytes
from workings.tokenizer import home_unicode, scanners
from workings.tokenizer.added import AddedToken, AddedTokens
from workings.tokenizer.charsmap import ClusterReplacer, SentencePieceNormalizer
from workings.tokenizer.description import Component, Description
from workings.tokenizer.library_steps import LibraryNormalizer, LibrarySplitter
from workings.tokenizer.normalizers import CharacterMap, Normalizer, Prefix, Substitution
from workings.tokenizer.splitters import (
    ALONE,
    DROPPED,
    LEADS,
    RUN,
    RUN_LEADS,
    SCANNED,
    AfterByteLevel,
    MergingSplitter,
    RegexSplitter,
    RoleSplitter,
    Scanner,
    Splitter,
    classes_pattern,
    classes_splitter,
)
from workings.words.characters import SPACE, Characters, mask_of
from workings.words.patterns import Pattern, compile_pattern

Step = Normalizer | AddedTokens | Splitter

_CLASS_PATTERNS = {classes_pattern(single): single for single in (False, True)}
# What `regex` and Oniguruma, the engine of `tokenizers`, read differently, once all else is taken out of a pattern.
_SHARED_SYNTAX = regex.compile(r"\\[pP]\{\w+\}|\\[^wWbBhHKZgGRXQ]|\[\^?(?:\\[^wW]|[^\][&\\]|&(?!&))+\]")
_UNSHARED_SYNTAX = regex.compile(r"[\\^$[]|\}\+|\(\?[a-hj-z]")
# BLOOM has a set inside a set, which Oniguruma reads as their union. DeepSeek's `$` is the end of any line.
_MEMBERS = r"(?:\\.|[^\][\\&^:-])"
_REWRITTEN = regex.compile(
    rf"(?P<before>\[\^?{_MEMBERS}*)\[(?P<inner>{_MEMBERS}+)\](?P<after>{_MEMBERS}*\])|{_SHARED_SYNTAX.pattern}|(?<=\+)\$\Z"
)
_LINE_END = r"(?=\n|\z)"
_LOOKAROUND = regex.compile(r"\(\?<?[=!]")
# Our own key in a Split, set when a tokenizer.json is read. A saved model without it passes over empty matches.
EMPTY_MATCHES = "cuts_at_empty_matches"
# Pre-tokenizers that only cut, so that their offsets say all.
_ONLY_CUTTING = ("Split", "Punctuation", "CharDelimiterSplit", "UnicodeScripts", "FixedLength")


class UnsupportedError(UsageError):
    pass


def refuse(role: str, name: str) -> NoReturn:
    raise UnsupportedError(f"the {role} {name} cannot be reproduced exactly", "Use this tokeniser in its own library.")


def steps_of(description: Description, *, allow_special: bool) -> list[Step]:
    """They end with a splitter."""
    characters, components = description.characters, description.pre_tokenizers
    normalizers = [step for component in description.normalizers for step in _normalizers(component)]
    tokens = [token for token in description.added if allow_special or not token.special]
    steps = [*_finder(tokens, [], normalized=False), *normalizers, *_finder(tokens, normalizers, normalized=True)]
    for place, component in enumerate(components):
        follows_byte_level = any(earlier["type"] == "ByteLevel" for earlier in components[:place])
        if follows_byte_level and component["type"] in ("ByteLevel", "Metaspace"):
            refuse("pre-tokenizer", f"{component['type']} after ByteLevel")
        if component.get("prepend_scheme") == "first":
            # Only a document's very start gets the prefix, so it goes on before the added tokens cut the text.
            stops = (" ", component["replacement"])
            if place or normalizers or any(token.content.startswith(stops) for token in tokens):
                refuse("pre-tokenizer", "Metaspace with the scheme `first`, after other steps,")
            steps.insert(0, Prefix(b" ", tuple(map(as_bytes, (*stops, *(token.content for token in tokens))))))
        without_spaces = place > 0 and components[place - 1]["type"] == "WhitespaceSplit"
        for step in _pre_tokenizers(component, characters, without_spaces):
            steps.append(step if isinstance(step, Normalizer) or not follows_byte_level else AfterByteLevel(step))
    if not steps or isinstance(steps[-1], Normalizer | AddedTokens):
        steps.append(_harmless_splitter(description))
    return steps


def _finder(tokens: list[AddedToken], normalizers: list[Normalizer], *, normalized: bool) -> list[Step]:
    tokens = [token for token in tokens if token.normalized == normalized]
    spellings = Chunk.of([as_bytes(token.content) for token in tokens])
    for normalizer in normalizers if tokens else []:
        spellings = spellings if isinstance(normalizer, SentencePieceNormalizer) else normalizer.apply(spellings)
    found = {spelling: token for spelling, token in zip(spellings.documents(), tokens, strict=True) if spelling}
    return [AddedTokens(found)] if found else []


def _normalizers(component: Component) -> Iterator[Normalizer]:
    match component:
        case {"type": "BertNormalizer", "clean_text": _, "handle_chinese_chars": _, "lowercase": _}:
            yield from _bert_normalizers(component)
        case {"type": "Lowercase"}:
            yield CharacterMap(home_unicode.lowercase)
        case {"type": "StripAccents"}:
            yield CharacterMap(home_unicode.without_mark)
        case {"type": "NFC" | "NFD" | "NFKC" | "NFKD" as form}:
            unstable = mask_of(rf"\P{{{form}_QC=Y}}\P{{ccc=0}}")
            yield Substitution(regex.compile(r"[\0-\x7f]?[^\0-\x7f]+"), partial(home_unicode.normalize, form), unstable)
        case {"type": "Prepend", "prepend": prefix}:
            yield Prefix(as_bytes(prefix))
        case {"type": "Replace", "pattern": {"String": old}, "content": str(new)} if len(old) == 1 and len(new) < 60:
            yield CharacterMap(lambda character: new if character == old else character)
        case {"type": "Replace", "pattern": pattern, "content": str(new)} if source := _portable(pattern):
            yield Substitution(compile_pattern(source), lambda _: new)
        case {"type": "Strip", "strip_left": left, "strip_right": right}:
            edges = [r"\A\s+"] * left + [r"(?<!\s)\s++\Z"] * right
            yield Substitution(regex.compile("|".join(edges) or "(?!)"), lambda _: "")
        case {"type": "Precompiled", "precompiled_charsmap": table}:
            yield ClusterReplacer(base64.b64decode(table or ""))
        case {"type": "SentencePiece", "charsmap": table, "protected": kept, "prefix": prefix, "squeeze": squeeze}:
            yield SentencePieceNormalizer(
                base64.b64decode(table), [*map(as_bytes, kept)], add_prefix=bool(prefix), squeeze=bool(squeeze)
            )
        case _:
            yield LibraryNormalizer(component)


def _bert_normalizers(options: Component) -> Iterator[Normalizer]:
    strips = options["lowercase"] if options.get("strip_accents") is None else options["strip_accents"]

    def clean(text: str) -> str:
        return "".join(map(home_unicode.cleaned, text)) if options["clean_text"] else text

    def rewrite(character: str) -> str:
        text = clean(character)
        if options["handle_chinese_chars"]:
            text = home_unicode.spaced_if_ideograph(text)
        if strips:
            text = home_unicode.without_nonspacing_marks(home_unicode.normalize("NFD", text))
        return "".join(map(home_unicode.lowercase, text)) if options["lowercase"] else text

    if strips:  # the one part of NFD that cannot be done a character at a time
        marks = home_unicode.SURVIVING_MARKS
        runs = regex.compile(f"[{marks}][{marks}\\p{{M}}\\p{{Cc}}\\p{{Cf}}\\p{{Co}}\ufffd]+")
        yield Substitution(runs, lambda run: home_unicode.normalize("NFD", clean(run)), home_unicode.surviving_marks())
    yield CharacterMap(rewrite)


def _pre_tokenizers(
    component: Component, characters: Characters, without_spaces: bool
) -> Iterator[Normalizer | Splitter]:
    spaces = DROPPED, characters.table & SPACE != 0
    match component:
        case {"type": "ByteLevel"}:
            if component["add_prefix_space"]:
                yield Prefix(b" ", (b" ",))
            if component.get("use_regex", True):
                yield Scanner(scanners.GPT2, False, characters)
        case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"} if pattern in SCANNED:
            yield Scanner(*SCANNED[pattern], characters)
        case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"} if pattern in _CLASS_PATTERNS:
            yield classes_splitter(_CLASS_PATTERNS[pattern], characters)
        case {"type": "Split", "pattern": pattern, "behavior": str(behavior)}:
            yield _split(component, _portable(pattern), behavior, characters)
        case {"type": "WhitespaceSplit"}:
            yield RoleSplitter(spaces)
        case {"type": "Whitespace"}:
            yield RoleSplitter((RUN + 1, home_unicode.word_characters()), spaces)
        case {"type": "BertPreTokenizer"}:
            yield RoleSplitter((ALONE, home_unicode.punctuation()), spaces)
        case {"type": "Punctuation"} if component.get("behavior", "Isolated") == "Isolated":
            yield RoleSplitter((ALONE, home_unicode.punctuation()))
        case {"type": "Punctuation", "behavior": "Contiguous"}:
            yield RoleSplitter((RUN + 1, home_unicode.punctuation()))
        case {"type": "Digits", "individual_digits": single}:
            yield RoleSplitter((ALONE if single else RUN + 1, home_unicode.numbers()))
        case {"type": "Metaspace", "replacement": str(symbol)} if len(symbol) == 1:
            if not without_spaces:
                yield CharacterMap(lambda character: symbol if character == " " else character)
            if prepend_scheme(component) == "always":
                yield Prefix(as_bytes(symbol), (as_bytes(symbol),))
            if component.get("split", True):
                yield RoleSplitter((LEADS, [ord(symbol)]))
        case {"type": name} if name in _ONLY_CUTTING:
            yield LibrarySplitter(component)
        case _:
            refuse("pre-tokenizer", component["type"])


def _split(component: Component, source: str | None, behavior: str, characters: Characters) -> Splitter:
    inverted = bool(component.get("invert"))
    if source is None or component.get(EMPTY_MATCHES):
        return LibrarySplitter(component)
    pattern = Pattern(source, characters)
    if behavior == "Isolated":
        return RegexSplitter(pattern)
    if behavior == "Removed":
        return RegexSplitter(pattern, matches=inverted, gaps=not inverted)
    if behavior in ("MergedWithPrevious", "MergedWithNext") and not inverted and component["pattern"].get("String"):
        return MergingSplitter(pattern, with_previous=behavior == "MergedWithPrevious")
    return LibrarySplitter(component)


def cuts_at_empty_matches(component: Component) -> bool:
    """Whether it is a Split whose pattern may match no text, as a lookahead does. `tokenizers` cuts there too."""
    source = component["pattern"].get("Regex") if component["type"] == "Split" else None
    if not source or (component["behavior"] == "Removed" and component.get("invert")):
        return False
    portable = _portable({"Regex": source})
    if portable is None:
        return False
    # With every assertion made optional, what remains must still take a character.
    skeleton = _SHARED_SYNTAX.sub(lambda match: "(?:)" if match[0] == r"\A" else "x", portable)
    return bool(compile_pattern(_LOOKAROUND.sub("(?:|", skeleton.replace(r"\Z", "(?:)"))).fullmatch(""))


def prepend_scheme(metaspace: Component) -> str:
    return metaspace.get("prepend_scheme", "always") if metaspace.get("add_prefix_space", True) else "never"


def _harmless_splitter(description: Description) -> Splitter:
    """For a tokeniser that does not split. If no token spans a word's start, cutting there lets words be cached."""
    model, inner_space = description.model, regex.compile("[^▁]▁").search
    has_symbol = "▁" in description.ids and not description.is_byte_level and not model.get("ignore_merges")
    if model["type"] == "BPE" and has_symbol and not any(map(inner_space, description.spellings)):
        return RoleSplitter((RUN_LEADS, [ord("▁")]))
    return RoleSplitter()


def _portable(pattern: dict[str, str]) -> str | None:
    """The pattern as `regex` must have it, or None if it may read it otherwise than Oniguruma."""
    if "String" in pattern:
        return regex.escape(pattern["String"])
    source = _REWRITTEN.sub(_rewritten, pattern["Regex"])
    if _UNSHARED_SYNTAX.search(_SHARED_SYNTAX.sub("x", source)):
        return None
    return source.replace(r"\z", r"\Z")


def _rewritten(match: "regex.Match[str]") -> str:
    if match["inner"]:
        return match["before"] + match["inner"] + match["after"]
    return _LINE_END if match[0] == "$" else match[0]
