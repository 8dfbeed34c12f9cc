"""A correction must not turn a statement into its opposite, however likely the result is."""

import re

_REGULAR = "are could did does do had has have is might must need should was were would"
# By auxiliary. Words splits each in two, as in ca + n't.
CONTRACTED = {word: f"{word}n't" for word in _REGULAR.split()} | {"can": "can't", "will": "won't"}
_ALL_CONTRACTED = {*CONTRACTED.values(), "ain't", "shan't", "oughtn't", "daren't"}
_BY_LANGUAGE = {
    "English": "no not never none nor neither nothing nobody nowhere cannot without n't nt",
    "French": "ne non pas jamais rien aucun aucune ni sans",
    "German": "nicht nichts nie kein keine keinen keinem keiner ohne",
    "Dutch": "niet geen nooit",
    "Spanish": "nunca nada nadie sin",
    "Portuguese": "não nem sem",
    "Italian": "mai niente senza",
    "Russian": "не нет ни без",
}
WORDS = _ALL_CONTRACTED | {word for words in _BY_LANGUAGE.values() for word in words.split()}
WITHOUT_APOSTROPHE = sorted(word.replace("'", "") for word in _ALL_CONTRACTED)
_HOSTS = "|".join(
    [*(word.removesuffix("n't") for word in sorted(_ALL_CONTRACTED)), "can", "will", "dose?", "wer", "ar"]
)
# No English word ends in -dnt, -snt or -vnt, so those are negations however the rest is spelled.
_NEGATED = re.compile(rf"(?:{_HOSTS})(?:'?n'?o?t|ent)|\w+(?:[dsv]nt|n't|'nt)|(?:\w+ould|did|does|ha[ds]|was)n|n'\w+")
# A and in are words too. Before an adjective, or the name of a condition, they may as well negate it.
_NEGATABLE = r"\w{2,}(?:al|ic|ar|ous|ile|ble|ive|ent|ant|ate|ia|ism)"
_AFFIXED = re.compile(r"(?:un|in|im|il|ir|non|dis|anti)(\w{4,})|(\w{3,})less|(?:an(?=[aeiouh])|a(?!a))(\w{4,})")
_PARTED = re.compile(rf"(?:an?|in) {_NEGATABLE}|(?:non|anti) \w{{4,}}|\w{{3,}} less")


def is_negative(phrase: str) -> bool:
    """Whether it holds a negation, even one that lacks its apostrophe or its space."""
    return any(word in WORDS or _NEGATED.fullmatch(word) for word in phrase.split())


def may_be_lost(typed: str) -> bool:
    """A quick test that passes every word for which `is_lost` can hold."""
    return typed in WORDS or bool(_NEGATED.fullmatch(typed) or _AFFIXED.fullmatch(typed))


def is_lost(typed: str, correction: str) -> bool:
    """As from didnt to did, unsafe to safe, or atonal to a tonal. A rightly spelled negation allows no change."""
    if is_negative(typed):
        return typed in WORDS or not is_negative(correction)
    affixed = _AFFIXED.fullmatch(typed)
    return bool(affixed and (correction in affixed.groups() or _PARTED.fullmatch(correction)))
