"""Generating from a table of probabilities: sampling, greedy decoding and beam search."""

from collections.abc import Iterator, Mapping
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
from workings.teaching.kinds.mistaken import differing, solved_as
from workings.teaching.kinds.ngrams.decoding_wording import method_of, special_cases, table_of, task_of
from workings.teaching.kinds.ngrams.ngram_models import form_of, with_markers
from workings.teaching.kinds.phrases import in_full, paragraph
from workings.teaching.problems.problem import Count, Misconception, Number, Problem, Solution, Text, about, tenths
from workings.teaching.problems.unreduced import as_shown

_MOST_TOKENS_LISTED = 20_000
_PHRASES = ("go stop wait", "red green blue", "yes no well", "rain sun snow", "ha ho hey", "tea milk jam")
Reachable = list[tuple[tuple[int, ...], Any]]  # the ids of each sequence, and its chance


def _count_of(*items: Any) -> int:
    return len(items)


_how_many = Operator("how many", _count_of)


def _likeliest_token(model: NextToken, last: str, offered: Distribution, taken: int, form: type[Fraction]) -> Formula:
    weights = {model.name(id): form(offered.weight(id)) for id in offered.top(EVERY_TOKEN)[0].tolist()}
    return Formula(f"token after {show(last)}", argmax(weights), model.name(taken))


def _spellings(model: NextToken, found: Reachable, chance: Any) -> list[str]:
    """The sequences that have this chance, each with and without its <s> and its </s>."""
    tied = [ids for ids, own in found if own == chance]
    texts = [text for ids in tied for text in (model.text("", ids), " ".join(map(model.name, ids))) if text]
    return [*texts, *(f"<s> {text}" for text in texts)]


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
    beam: Annotated[int, Field(ge=1, le=100)] | None = about("its width", None)

    def statement(self) -> list[Step]:
        decoder, rows = self._decoder(), self._rows()
        return [
            Note(f"A language model has the probabilities below. {task_of(decoder)}"),
            table_of(rows),
            paragraph(*method_of(decoder), *special_cases(rows, decoder)),
        ]

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """Where nothing is left to chance, the count and the chance are known beforehand."""
        decoder = self._decoder()
        if self.ask or not (decoder.width or decoder.is_greedy):
            return super().asked(results)
        return [name for name in ("likeliest", "its_probability", "runner_up") if name in results]

    def label(self, name: str, key: Any = "") -> str:
        decoder = self._decoder()
        labels = {
            "count": "the number of different sequences that can come out",
            "likeliest": "the sequence that comes out" + ("" if decoder.is_greedy else " most often"),
            "its_chance": "the probability that this sequence comes out",
            "its_probability": "the probability of that sequence under the model itself",
            "sequences": f"the probability that {in_full(key)} comes out",
        }
        if decoder.width:
            labels |= {
                "count": "the number of sequences in the last beam",
                "likeliest": "the best sequence in the last beam",
                "its_chance": labels["its_probability"],
                "runner_up": "the second best sequence in the last beam",
                "sequences": f"the probability of {in_full(key)}",
            }
        return labels[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        decoder, result = self._decoder(), solution.result
        if decoder.width > 1:
            remark = "You kept only the best token at each step, which is greedy decoding."
            greedy = self.model_copy(update={"beam": 1}).solve().result
            found = {name: greedy[name] for name in ("likeliest", "its_probability")}
            yield from differing(solution, Misconception(remark, found))
        if decoder.width or decoder.is_greedy:
            return
        remark = "That is its probability under the model. What is kept at each step is scaled to add up to 1."
        yield from differing(solution, Misconception(remark, {"its_chance": result["its_probability"]}))
        if self.top_p is not None:
            nucleus = "at-least" if decoder.exceed_top_p else "more-than"
            remark = f"Check the tokens whose probabilities add up to exactly {show(self.top_p)}."
            conventions = self.conventions.model_copy(update={"nucleus": nucleus})
            yield from solved_as(self, solution, remark, conventions=conventions)

    def _rows(self) -> dict[str, dict[str, Fraction]]:
        rows = dict[str, dict[str, Fraction]]()
        for history, row in self.after.items():
            rows.setdefault(with_markers(history), {}).update({with_markers(word): p for word, p in row.items()})
        return rows

    def _decoder(self) -> Decoder:
        table = {f"{history} {word}": p for history, row in self.after.items() for word, p in row.items()}
        model = NgramModel.from_probabilities({with_markers(bigram): p for bigram, p in table.items()})
        options = self.model_dump(include={"strategy", "top_k", "beam"}, exclude_none=True)
        options |= {name: value for name in ("top_p", "temperature") if (value := getattr(self, name)) is not None}
        options |= {"exceed_top_p": self.conventions.nucleus == "more-than", "max_tokens": self.length}
        return Decoder(model._next_tokens(exact=True), **options)

    def solve(self) -> Solution:
        decoder = self._decoder()
        found = decoder.reachable("")
        if not found[0][0]:
            raise UsageError("after: nothing can come first", "Give the probabilities after <s>.")
        if sum(len(ids) for ids, _ in found) > _MOST_TOKENS_LISTED:
            cause = f"length: the {len(found):,} sequences that can come out are too many to list"
            raise UsageError(cause, "Lower the length, or narrow each step with top_k or top_p.")
        explained = self._searched if decoder.width else self._sampled
        form = form_of(p for row in self.after.values() for p in row.values())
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
        others = {"likeliest": _spellings(decoder.model, found, found[0][1])}
        if decoder.width and len(found) > 1:
            rest = {text: chance for text, chance in sequences.items() if text != likeliest.value}
            conclusion["runner_up"] = Formula("second best", argmax(rest))
            others["runner_up"] = _spellings(decoder.model, found, found[1][1])
            steps.append(conclusion["runner_up"])
        return Solution(
            conclusion | {"sequences": sequences},
            steps,
            others=others,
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
        """No two tokens tie in a row, and nor do the best sequences. A beam finds what greedy decoding misses."""
        way: dict[str, Any] = random.choice([{"top_k": 2}, {"top_p": "0.7"}, {"top_p": "0.8"}, {"beam": 2}])
        words = random.sample(random.choice(_PHRASES).split(), 3)
        while True:
            after = {"<s>": _distinct_tenths(random, words)}
            for word in words:
                after[word] = _distinct_tenths(random, ["</s>", *random.sample(words, 2)])
            fields = {"after": after, "length": 2, **way}
            problem = Decoding(kind="decoding", **fields)
            widest = problem.model_copy(update={"beam": 3}) if problem.beam else problem
            chances = [chance for _, chance in widest._decoder().reachable("")[:3]]
            if len(set(chances)) == 3 and (problem.beam is None or not _greedy_suffices(problem)):
                return fields


def _greedy_suffices(problem: Decoding) -> bool:
    beam, greedy = (way._decoder().reachable("")[0][0] for way in (problem, problem.model_copy(update={"beam": 1})))
    return beam == greedy


def _distinct_tenths(random: Random, tokens: list[str]) -> dict[str, Fraction]:
    while len(set((row := tenths(random, tokens)).values())) < len(tokens):
        pass
    return row
