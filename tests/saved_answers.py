"""What a saved model is asked, to tell whether it still behaves as it did when it was saved."""

import json

TEXTS = [
    "The cat barks in the rain.",
    "Mrs. Lee can’t fish. Dr. Lee cannot watch the old dog’s soup, e.g. in the U.S. today.",
    "The ﬁsh liked the caf\u00e9, the cafe\u0301 and the but\u00adter of a “well\u2011done” horse.",
    "İstanbul and DİYARBAKIR: the Straße of ΟΔΟΣ, ㎒ 中文 3.5%",
    "It's teh chese of a rabit, isn't it?\nThe storm painted the park.",
]
WORDS = ["cat", "Café", "cafe\u0301", "ﬁsh", "fish", "but\u00adter", "İstanbul", "istanbul", "Mrs.", "can’t", "can't"]
SENTENCES = [["fish", "fish", "swim"], ["fish", "swim"]]


def answers_of(model):
    """As JSON would give them back."""
    return json.loads(json.dumps(_ASK[model.kind](model), default=float))


def _tokenizer(model):
    ids = model.encode(TEXTS)
    return {"ids": ids, "decoded": model.decode(ids)}


def _language_model(model):
    return [{"tokens": score.tokens, "log10": score.log10_probability} for score in model.score(TEXTS)]


def _vectors(model):
    return {word: model.neighbors(word, 1)[0].score if word in model else None for word in WORDS}


def _classifier(model):
    return [prediction.probabilities for prediction in model.predict(TEXTS)]


def _annotator(model):
    if model.card.settings["algorithm"] == "tables":
        return model.tag(SENTENCES)
    return [document.conllu() for document in model.predict(TEXTS)]


def _grammar(model):
    if model.card.settings["algorithm"] == "written":
        return [str(model.parse(sentence).tree) for sentence in SENTENCES]
    return [[str(parse.tree) for parse in parses] for parses in model.predict(TEXTS)]


_ASK = {
    "tokenizer": _tokenizer,
    "lm": _language_model,
    "vectors": _vectors,
    "classifier": _classifier,
    "speller": lambda model: model.correct(TEXTS),
    "tagger": _annotator,
    "parser": _annotator,
    "grammar": _grammar,
}
