"""The costs by which each doubt of a text is settled. A working shows them under the same names."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.speller import writer
from workings.speller.context import NO_TOKEN
from workings.speller.doubts import Doubts, Examined
from workings.speller.ranked import Ranked, Slip
from workings.speller.ranking import TINY_COUNT, AsTyped, Ranker
from workings.speller.slips import is_fixed_phrase
from workings.speller.writer import Scope

# These were tuned together: on edited text, on web text with its typos marked, and on text with slips put in.
# A cost is in nats, and a weight multiplies a cost. Trust, from 0 to 1, is in the typed word being a real one.
_KNOWN_CONTEXT_WEIGHT = 1.4  # of the context, at full trust; it is 1 at none

# The word as typed.
_TOKENS_PER_STRAY_USE = 900_000  # a corpus has slips of its own: a count at this rate is half trusted
_LEAST_TRUST = 0.4  # the share of its count that even the rarest word keeps
_TYPED_CASE_WEIGHT = 0.67  # how far its uses with a capital are discounted, if it has none
_NEW_WORD_WEIGHT = 1.3  # scales the count that is set aside for unknown words
_USUAL_LETTERS = 1e-7  # the probability of an ordinary word's letters
_LETTERS_POWER = 0.66  # new words are odder than known ones, so their odds are flattened towards that
_INFLECTION_COUNT = 0.34  # what an unseen but wholly regular form counts for
_UNLISTED_INFLECTION_SHARE = 0.1  # of that, where a full dictionary would have listed the form

# Choosing among corrections. The corpus's favourite words are not the writer's.
_FARTHER_COST = 2.5  # for being several edits away, where another is only one
_PASSED_OVER_COST = 1.5  # for not being what the training pairs give for the typed word

# Changing a real word.
_REAL_WORD_COST = 1.0  # at full trust
_SHORT_WORD_COST = 5.0  # for two letters, which may be an abbreviation and are near to many words
_FITTING_COST = 1.9  # for each neighbour that the corpus has beside the typed word
_UNFITTING_COST = 2.2  # for each that it lacks beside the candidate
_MARKS_SHARE = 0.23  # the share of these costs that is paid to add an apostrophe or an accent
_FAR_COMMONER = 3  # none is paid if the word is this many times commoner with its mark

# Changing a word that has a capital.
_NAME_COST = 3.8  # inside a sentence
_OPENING_EDIT_WEIGHT = 0.2  # at its start, this much of the edit cost is paid again
_CASE_WEIGHT = 1.2  # of −ln P(the typed case | the candidate)
_WELL_KNOWN_SHARE, _WELL_KNOWN_COUNT = 5e-6, 3  # the least share of the corpus, and count, of a name to correct to
_LEAST_CAPITALISED = 0.02  # any word has a capital now and then

# A word that the text repeats.
_SHORT_TEXT = 500  # words; repeats say less in a text that is longer
_REPEAT_COST = 3.0  # times the log of its uses
_AGAIN_COST = 1.5  # for each use after the second
_BURST_WEIGHT = 0.7  # of the log of how much more often it comes than the candidate would
_HABIT_SHARE = 0.9  # of these costs, what is waived for the most careless writer
_MOST_HABIT_TRUST = 0.5  # a listed misspelling that is trusted more is a real word, and its repeats count

# The weight of the writer's carefulness is 1 for a usual slip that makes no real word.
_USUAL_EDIT = 6.0  # that slip's cost
_GRAVITY = 0.056  # is added to the weight for each nat more
_REAL_WORD_GRAVITY = 0.48  # is added at full trust

# A word of a list.
_LIST_SPLIT_COST = 2.0  # for making two words of it
_LIST_CASE_WEIGHT = 0.4  # of −ln P(lower case | the candidate)


class Weighed(NamedTuple):
    """`costs` has tables with a row for each doubt and a column for each candidate. Their sum decides."""

    costs: dict[str, Array]
    as_typed: AsTyped
    is_in_list: Array


def weigh(ranker: Ranker, examined: Examined, scope: Scope) -> Weighed:
    doubts = examined.doubts
    share_in_case = _share_in_case(ranker, doubts)
    counts = doubts.counts[:, 0] * share_in_case
    trust = counts / (counts + ranker.vocabulary.total / _TOKENS_PER_STRAY_USE)
    as_typed = _as_typed(ranker, doubts, share_in_case, trust)
    expected = np.column_stack([as_typed.uses(doubts.counts[:, 0]), doubts.counts[:, 1:]])
    context_weights = 1 + trust * (_KNOWN_CONTEXT_WEIGHT - 1)
    uses = writer.count_uses(examined, scope)
    farther = np.where(doubts.is_farther, _FARTHER_COST, 0)
    passed_over = np.where(doubts.is_passed_over, _PASSED_OVER_COST, 0)
    costs = {
        "edit cost": doubts.edits.copy(),
        "prior": np.log(ranker.vocabulary.total) - np.log(expected + TINY_COUNT),
        "context": context_weights[:, None] * doubts.contexts,
        "rival": farther + passed_over,
        "real word": _on_corrections(_real_word_costs(doubts, trust)),
        "name": _on_corrections(_name_costs(ranker, doubts)),
        "repeats": _on_corrections(_repeat_costs(ranker, examined, trust, uses, scope)),
    }
    rates = writer.rate_costs(total(costs), uses, examined, scope)
    # A careful writer's slips are also slighter, and are seldom real words.
    gravity = (1 + _GRAVITY * (_edits(doubts) - _USUAL_EDIT) + _REAL_WORD_GRAVITY * trust[:, None]).clip(0)
    costs["writer"] = _on_corrections(rates[:, None] * gravity - np.log(writer.HIGHEST_RATE))
    # A poor speller repeats their misspellings, so their repeats count for less.
    costs["repeats"] *= 1 - _HABIT_SHARE * np.exp(-rates[:, None])

    # A word of a list is there to be corrected, and has no text around it to speak for it.
    mostly_lone = 2 * scope.of_others(examined.is_lone_word) >= scope.of_others(examined.words > 0)
    in_list = (examined.is_lone_word & mostly_lone)[doubts.documents] & ~doubts.has_capital
    alone = weigh_alone(ranker, doubts.ranked.take(in_list), doubts.letters[in_list])
    for name, table in costs.items():
        table[in_list] = alone.get(name, 0)
    typed_alone = ranker.as_typed_alone(doubts.counts[in_list, 0], doubts.letters[in_list])
    for part, part_alone in zip(as_typed, typed_alone, strict=True):
        part[in_list] = part_alone
    return Weighed(costs, as_typed, in_list)


def weigh_alone(ranker: Ranker, ranked: Ranked, letters: Array) -> dict[str, Array]:
    """The same for the words of a list."""
    is_loose_split = (ranked.slips == Slip.SPACE_LEFT_OUT) & ~is_fixed_phrase(ranker.vocabulary, ranked)
    kinds = [is_loose_split, ranked.slips == Slip.KNOWN_MISSPELLING]
    return {
        "edit cost": ranked.edits + np.select(kinds, [_LIST_SPLIT_COST, np.inf], 0),
        "prior": ranker.priors_alone(ranked, letters),
        "name": _on_corrections(_LIST_CASE_WEIGHT * ranker.vocabulary.name_costs[ranked.ids]),
    }


def total(costs: dict[str, Array]) -> Array:
    return np.sum(list(costs.values()), axis=0)


def _share_in_case(ranker: Ranker, doubts: Doubts) -> Array:
    """The uses of Wen, a name, say little for wen."""
    name_costs = np.where(doubts.has_capital, 0, ranker.vocabulary.name_costs[doubts.ids[:, 0]])
    return np.exp(-_TYPED_CASE_WEIGHT * name_costs)


def _as_typed(ranker: Ranker, doubts: Doubts, share_in_case: Array, trust: Array) -> AsTyped:
    """A word may be meant as one that is known, as a new one, or as a new form of a known one."""
    share = share_in_case * np.maximum(trust, _LEAST_TRUST)
    new = (
        _NEW_WORD_WEIGHT
        * ranker.vocabulary.new_words
        * _USUAL_LETTERS
        * (doubts.letters / _USUAL_LETTERS) ** _LETTERS_POWER
    )
    inflected = _INFLECTION_COUNT * doubts.regularity**2
    if ranker.vocabulary.has_full_dictionary:
        inflected *= _UNLISTED_INFLECTION_SHARE
    return AsTyped(share, new, inflected)


def _real_word_costs(doubts: Doubts, trust: Array) -> Array:
    """A real word needs a clear context: the corpus has the candidate beside both neighbours, and not it."""
    is_short = np.array([len(form) <= 2 for form in doubts.forms], np.bool_)
    unclear = _FITTING_COST * doubts.attested[:, :1] + _UNFITTING_COST * (2 - doubts.attested)
    costs = trust[:, None] * (_REAL_WORD_COST + unclear) + np.where(is_short, _SHORT_WORD_COST, 0)[:, None]
    # Much less is asked where only a mark differs, and nothing for a stray space or to go from im to the commoner i'm.
    is_unmarked = doubts.slips == Slip.MARKS_LEFT_OUT
    is_rarer = doubts.counts < _FAR_COMMONER * doubts.counts[:, :1]
    kinds = [is_unmarked & is_rarer, is_unmarked | (doubts.slips == Slip.SPACE_PUT_IN)]
    return costs * np.select(kinds, [_MARKS_SHARE, 0], 1)


def _name_costs(ranker: Ranker, doubts: Doubts) -> Array:
    """A word with a capital may be a name, which no edit makes less likely; and a correction should suit the case."""
    name_costs = ranker.vocabulary.name_costs
    as_lower = np.maximum(name_costs[doubts.ids], name_costs[doubts.seconds] * (doubts.seconds != NO_TOKEN))
    as_capital = -np.log(1 - (1 - _LEAST_CAPITALISED) * np.exp(-as_lower))
    inside = _NAME_COST + _CASE_WEIGHT * as_capital
    # There, it can only be a misspelling of a well-known name, or of such a word as February.
    is_well_known = doubts.counts >= max(_WELL_KNOWN_SHARE * ranker.vocabulary.total, _WELL_KNOWN_COUNT)
    inside[~(is_well_known & (as_lower > as_capital)) & np.isfinite(doubts.edits)] = np.inf
    inside[ranker.vocabulary.starts_with_i(doubts.ids)] = 0
    opening = _OPENING_EDIT_WEIGHT * _edits(doubts) + _CASE_WEIGHT * as_lower / 2
    with_capital = np.where(doubts.opens_sentence[:, None], opening, inside)
    return np.where(doubts.has_capital[:, None], with_capital, _CASE_WEIGHT * as_lower)


def _repeat_costs(ranker: Ranker, examined: Examined, trust: Array, uses: Array, scope: Scope) -> Array:
    """A word that comes again is likelier meant, above all if it comes more often than the candidate would."""
    doubts, vocabulary = examined.doubts, ranker.vocabulary
    uses = uses[:, None]
    words = _SHORT_TEXT + (examined.words + scope.of_others(examined.words))[doubts.documents, None]
    expected = words * doubts.counts.clip(1) / vocabulary.total
    excess = np.log(uses / expected).clip(0)
    costs = _REPEAT_COST * np.log1p((uses - 1) * _SHORT_TEXT / words) + _BURST_WEIGHT * np.log(uses) * excess
    costs += _AGAIN_COST * (uses - 2).clip(0) * _SHORT_TEXT / words
    is_misspelling = (doubts.slips == Slip.KNOWN_MISSPELLING) & (trust[:, None] < _MOST_HABIT_TRUST)
    is_habit = (doubts.slips == Slip.MARKS_LEFT_OUT) | is_misspelling
    is_habit |= is_fixed_phrase(ranker.vocabulary, doubts.ranked)
    return np.where(is_habit, 0, (1 - trust[:, None]) * costs)


def _edits(doubts: Doubts) -> Array:
    """With 0 where there is no candidate."""
    return np.where(np.isfinite(doubts.edits), doubts.edits, 0)


def _on_corrections(costs: Array) -> Array:
    """The word as typed pays none."""
    costs[:, 0] = 0
    return costs
