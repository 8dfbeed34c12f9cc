"""Small seeded models, and a back-off model as plain dictionaries to hold them against."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

import workings as wk

Ngram = tuple[str, ...]


def random_lines(seed: int, lines: int = 40, words: int = 5) -> list[str]:
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(words, 0.7), words + 1)
    texts = []
    for _ in range(lines):
        ids = [words]
        for _ in range(rng.integers(1, 7)):
            ids.append(rng.choice(words, p=shares[ids[-1]]))
        texts.append(" ".join(f"w{id}" for id in ids[1:]))
    return texts


@dataclass
class Table:
    """An ARPA file's entries, in log10."""

    logs: dict[Ngram, float]
    backoffs: dict[Ngram, float]

    @classmethod
    def of(cls, model: wk.NgramModel, folder: Path) -> "Table":
        model.export(folder / "table.arpa")
        text = (folder / "table.arpa").read_text(encoding="utf-8").split("\\1-grams:")[1]
        rows = [line.split("\t") for line in text.splitlines() if "\t" in line]
        logs = {tuple(row[1].split()): float(row[0]) for row in rows}
        return cls(logs, {tuple(row[1].split()): float(row[2]) for row in rows if len(row) == 3})

    @property
    def order(self) -> int:
        return max(map(len, self.logs))

    @property
    def words(self) -> list[str]:
        return [ngram[0] for ngram in self.logs if len(ngram) == 1 and ngram != ("<s>",)]

    def probability(self, history: Ngram, word: str) -> float:
        if (*history, word) in self.logs:
            return 10 ** self.logs[*history, word]
        return 10 ** self.backoffs.get(history, 0) * self.probability(history[1:], word)

    def histories(self) -> Iterator[Ngram]:
        """All that a line can have, listed or not."""
        inner = [word for word in self.words if word != "</s>"]
        yield ()
        for length in range(self.order - 1):
            yield from product(["<s>", *inner], *[inner] * length)

    def largest_error_of_a_sum(self) -> float:
        return max(abs(sum(self.probability(history, w) for w in self.words) - 1) for history in self.histories())

    def has_every_prefix_and_suffix(self) -> bool:
        return all(ngram[1:] in self.logs and ngram[:-1] in self.logs for ngram in self.logs if len(ngram) > 1)

    def model(self, folder: Path) -> wk.NgramModel:
        orders = [[ngram for ngram in self.logs if len(ngram) == k] for k in range(1, self.order + 1)]
        lines = ["\\data\\", *(f"ngram {k}={len(ngrams)}" for k, ngrams in enumerate(orders, 1))]
        for k, ngrams in enumerate(orders, 1):
            lines.append(f"\n\\{k}-grams:")
            lines += [f"{self.logs[g]:.9f}\t{' '.join(g)}\t{self.backoffs.get(g, 0):.9f}" for g in ngrams]
        (folder / "given.arpa").write_text("\n".join([*lines, "\n\\end\\\n"]), encoding="utf-8")
        return wk.NgramModel.from_arpa(folder / "given.arpa")

    def with_gaps(self, seed: int) -> "Table":
        """Without a third of its n-grams, so that others lack a prefix or a suffix, and the weights are wrong."""
        rng = np.random.default_rng(seed)
        logs = {ngram: log for ngram, log in self.logs.items() if len(ngram) == 1 or rng.random() > 1 / 3}
        return Table(logs, {ngram: weight for ngram, weight in self.backoffs.items() if ngram in logs})
