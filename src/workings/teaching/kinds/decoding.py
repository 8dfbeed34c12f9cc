"""Generating from a table of probabilities: sampling, greedy decoding and beam search."""

from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.algorithms.beam_working import beam_steps
from workings.algorithms.decoding import Decoder, NextToken
from workings.algorithms.decoding_working import offer, procedure
from workings.algorithms.distribution import EVERY_TOKEN, Distribution
from workings.core.errors import UsageError
from workings.explain.expression import Given, Operator, argmax, product
from workings.explain.steps import Formula, Note, Omitted, Section, Step, Table
from workings.explain.values import quote, show, show_with_decimal
from workings.lm.model import NgramModel
from workings.teaching.kinds.ngrams import form_of, with_markers
from workings.teaching.problem import Count, Number, Problem, Solution, Text, about, tenths
from workings.teaching.unreduced import as_shown

Reachable = list[tuple[tuple[int, ...], Any]]  # the ids of each sequence, and its chance


def _count_of(*items: Any) -> int:
    return len(items)


_how_many = Operator("how many", _count_of)


def _likeliest_token(model: NextToken, last: str, offered: Distribution, taken: int, form: type[Fraction]) -> Formula:
    weights = {model.name(id): form(offered.weight(id)) for id in offered.top(EVERY_TOKEN)[0].tolist()}
    return Formula(f"token after {show(last)}", argmax(weights), model.name(taken))


class Decoding(Problem):
    """Generate so many tokens, or fewer if </s> comes. In sampling, what is kept at each step is scaled to add up to 1.
    Find every sequence that can come out, and its chance.
    """

    asks, varies, uses = ("count", "likeliest", "its_chance"), ("after",), ("nucleus",)
    after: dict[Text, dict[Text, Number]] = about(
        "the next token's probabilities after each, and after <s>", min_length=1
    )
    length: Annotated[int, Field(ge=1, le=20)] = about("tokens", 2)
    strategy: Literal["sample", "greedy", "beam"] | None = about("by default, sampling", None)
    top_k: Count | None = about("keep so many tokens", None)
    top_p: Number | None = about("keep the nucleus of this mass", None)
    temperature: Number | None = about("divides the log probabilities", None)
    beam: Count | None = about("its width", None)

    def statement(self) -> list[Step]:
        if self.beam or self.strategy == "beam":
            task = "Keep the likeliest sequences at each step, as many as the beam is wide. "
            task += "Find those that are left, and their probabilities."
        elif self.strategy == "greedy" or self.temperature == 0:
            task = "Take the likeliest token at each step. "
            task += "Find the sequence that comes out, and its probability under the model."
        else:
            return super().statement()
        return [Note(f"Generate so many tokens, or fewer if </s> comes. {task}"), *super().statement()[1:]]

    def solve(self) -> Solution:
        table = {f"{history} {word}": p for history, row in self.after.items() for word, p in row.items()}
        model = NgramModel.from_probabilities({with_markers(bigram): p for bigram, p in table.items()})
        options: dict[str, Any] = {
            name: value for name, value in self.given().items() if name not in ("after", "length")
        }
        options |= {"exceed_top_p": self.conventions.nucleus == "more-than", "max_tokens": self.length}
        decoder = Decoder(model._next_tokens(exact=True), **options)
        found = decoder.reachable("")
        if not found[0][0]:
            raise UsageError("after: nothing can come first", "Give the probabilities after <s>.")
        explained = self._searched if decoder.width else self._sampled
        form = form_of(table.values())
        steps, chances = explained(decoder, found, form)
        sequences = {decoder.model.text("", ids): chance for (ids, _), chance in zip(found, chances, strict=True)}
        likeliest = Formula("likeliest", argmax(sequences), next(iter(sequences)))
        count = Formula("count", _how_many(*sequences), len(found))
        best = sequences[likeliest.value]
        if decoder.width:
            probability = best
            steps += [Omitted(f"Sequences left in the beam: {count.value:,}.", [count]), likeliest]
        else:
            probability = self._under_the_model(decoder.model, found[0][0], form)
            if decoder.is_greedy:
                certain = "Nothing is left to chance, so one sequence can come out, and its chance of doing so is 1."
                steps += [probability, Omitted(certain, [count, likeliest])]
            else:
                steps += [Omitted(f"Sequences that can come out: {count.value:,}.", [count]), likeliest, probability]
        conclusion = {"count": count, "likeliest": likeliest, "its_chance": best, "its_probability": probability}
        return Solution(
            conclusion | {"sequences": sequences},
            steps,
            others={"likeliest": [text for text, chance in sequences.items() if chance.value == best.value]},
            answer=self._answer(
                decoder, likeliest.value, *(as_shown(p, steps, self.conventions).value for p in (best, probability))
            ),
        )

    @staticmethod
    def _answer(decoder: Decoder, text: str, chance: Any, probability: Any) -> str:
        under_the_model = f"probability under the model is {show_with_decimal(probability)}"
        if decoder.width:
            return f"A beam of {decoder.width:,} finds {quote(text)}, whose {under_the_model}."
        if decoder.is_greedy:
            return f"Greedy decoding gives {quote(text)}, whose {under_the_model}."
        answer = (
            f"The likeliest sequence is {quote(text)}, which comes out with the chance {show_with_decimal(chance)}."
        )
        return answer if chance == probability else f"{answer} Its {under_the_model}."

    @staticmethod
    def _under_the_model(model: NextToken, ids: tuple[int, ...], form: type[Fraction]) -> Formula:
        """Before anything is cut, tempered or scaled."""
        state, factors = model.start(""), []
        for id in ids:
            factors.append(Given(form(model.distribution(state).weight(id))))
            state = model.advance(state, id)
        return Formula(f"P({show(' '.join(map(model.name, ids)))}) under the model", product(factors))

    @staticmethod
    def _searched(decoder: Decoder, found: Reachable, form: type[Fraction]) -> tuple[list[Step], list[Formula]]:
        taken: list[Any] = []
        decoder.generate("", Random(0), taken)
        steps, scores = beam_steps(decoder.model, taken, decoder.width, form)
        opened = [replace(step, prominent=True) if isinstance(step, Section) else step for step in steps]
        return opened, [scores[ids] for ids, _ in found]

    @staticmethod
    def _sampled(decoder: Decoder, found: Reachable, form: type[Fraction]) -> tuple[list[Step], list[Formula]]:
        """Only the last token matters, so each has one table however often it comes."""
        model, offers, chances = decoder.model, dict[Any, dict[int, Formula]](), []
        steps: list[Step] = [Note(procedure(decoder))]
        for ids, chance in found:
            state, last, factors = model.start(""), "<s>", []
            for id in ids:
                if state not in offers:
                    offered = model.distribution(state)
                    kept = decoder.truncated(offered) or offered
                    body, offers[state] = offer(decoder, f"after {show(last)}", offered, kept, form=form)
                    if decoder.is_greedy:
                        body = [_likeliest_token(model, last, offered, id, form), Omitted("", body)]
                    steps.append(Section(f"After {show(last)}", body, True))
                factors.append(offers[state][id])
                state, last = model.advance(state, id), model.name(id)
            chances.append(Formula(f"chance({show(' '.join(map(model.name, ids)))})", product(factors), chance))
        rows = [(model.text("", ids), chance) for (ids, _), chance in zip(found, chances, strict=True)]
        table = Table("A sequence's chance is the product of its tokens'", ("text", "chance"), rows, [(0, 1)])
        steps.append(Omitted("", [table]) if decoder.is_greedy else table)
        return steps, chances

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        words = ["a", "the", "dog"]
        return {
            "after": {history: tenths(random, words) for history in ("<s>", *words)},
            **random.choice([{"top_k": 2}, {"top_p": "0.7"}, {"top_p": "0.8"}]),
        }
