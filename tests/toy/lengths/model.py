"""The mean length of a corpus's documents."""

from workings.core.model import Card, Model
from workings.core.stored import Stored
from workings.documents.training import TrainingText
from workings.explain.steps import Formula
from workings.explain.working import Working


class Lengths(Model):
    kind = "lengths"

    def __init__(self, mean, card):
        self.mean = mean
        self.card = card

    @classmethod
    def train(cls, data):
        text = TrainingText(data, "Measuring")
        lengths = [len(document) for chunk in text for document in chunk.documents()]
        return cls(sum(lengths) / len(lengths), Card({"algorithm": "mean"}, text.facts()))

    def predict(self, text):
        return len(text.encode()) / self.mean

    def explain(self, text):
        ratio = self.predict(text)
        return Working("Relative length", ratio, [Formula("ratio", "{} / {}", [len(text.encode()), self.mean], ratio)])

    def sizes(self):
        return {"mean": self.mean}

    def pack(self):
        return Stored({"mean": self.mean})

    @classmethod
    def unpack(cls, stored, card):
        return cls(stored.number("mean", float, low=1), card)
