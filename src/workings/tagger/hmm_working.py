"""The working of a trained hidden Markov model: the best path, its trellis, and the counts behind its numbers."""

from collections.abc import Sequence

from workings.algorithms.forward_backward import forward_backward
from workings.algorithms.forward_backward_working import scaled_posteriors
from workings.algorithms.viterbi_working import SCORES, Ngram, Terms, ViterbiWorking, ngram_name
from workings.explain.expression import Expression, Given, ln, total
from workings.explain.steps import Formula, Key, Note, Omitted, Section, Step
from workings.explain.values import quote, show
from workings.tagger.algorithms.hmm import Hmm, in_logs
from workings.tagger.tag_working import TagWorking
from workings.treebank.tagset import Text

_CELLS_SHOWN = 4  # of each word
_LAMBDAS = ("λ₁", "λ₂", "λ₃")
_KEY = {
    "transition": "ln P(tag | the tags before)",
    "emission": "ln P(word | tag)",
    "so far": "their sum, which ends as ln P(words, tags)",
    "BOS, EOS": "the two ends of the sentence",
}
_ON_TRANSITIONS = "A transition mixes how often a tag comes at all and after the tags before, with the weights λ."
_ON_EMISSIONS = (
    "P(tag | word) is a count over the word's uses, drawn towards the estimate from its ending. For a new word, its "
    "longest known ending stands in. Bayes' rule turns it round: × the word's uses, if it has any, / the tag's."
)


def hmm_working(hmm: Hmm, words: Sequence[str], names: Sequence[str]) -> TagWorking:
    [lattice] = hmm.lattices(Text.of([words]))
    logs, trellis = in_logs(lattice), hmm.viterbi(lattice)

    def transition(ngram: Ngram) -> Formula:
        return Formula(f"transition({', '.join(ngram_name(ngram, names))})", Given(hmm.log_transitions[ngram]))

    def emission(t: int, choice: int) -> Formula:
        return Formula(f"emission({t}, {names[lattice.tags[t, choice]]})", Given(logs.emissions[t, choice]))

    search = ViterbiWorking(words, names, logs, trellis, SCORES, Terms(transition, emission), _CELLS_SHOWN)
    posteriors = scaled_posteriors(search, forward_backward(lattice, hmm.transitions))
    steps: list[Step] = [
        search.path_table({"P(tag | words)": posteriors}, decimals=3),
        Key(_KEY),
        Section("The search, with each word's best cells", [*search.trellis_steps(decimals=2), *search.effort()]),
        Section("The best path's transitions, from counts", _transition_steps(hmm, search)),
        Section("The best path's emissions, from counts", _emission_steps(hmm, search)),
        Omitted("", posteriors),
        search.unshown(),
    ]
    t = min(range(len(words)), key=lambda t: posteriors[t].value)
    return TagWorking(search, steps, f"; the least sure is {quote(words[t])}, at {posteriors[t].value:.3f}")


def _transition_steps(hmm: Hmm, search: ViterbiWorking) -> list[Step]:
    votes = hmm.votes.astype(int).tolist()
    weights = [
        Formula(name, Given(vote) / sum(votes), vote / sum(votes)) for name, vote in zip(_LAMBDAS, votes, strict=False)
    ]
    steps: list[Step] = [Note(_ON_TRANSITIONS), *weights]
    ngrams = dict.fromkeys(map(search.ngram_on_path, range(1, search.end + 1)))
    for ngram, frequencies in zip(ngrams, hmm.frequencies(ngrams), strict=True):
        shares = [Given(count) / Given(uses) for count, uses in frequencies]
        mixed = total(weight * share for weight, share in zip(weights, shares, strict=True))
        *before, tag = ngram_name(ngram, search.names)
        steps.append(Formula(f"ln P({tag} | {' '.join(before)})", ln(mixed), hmm.log_transitions[ngram]))
    return steps


def _emission_steps(hmm: Hmm, search: ViterbiWorking) -> list[Step]:
    steps: list[Step] = [Note(_ON_EMISSIONS)]
    rows = {(word, search.tag(t)): t for t, word in enumerate(search.words, 1)}
    for (word, tag), t in rows.items():
        name, (tag_uses, all_uses) = search.names[tag], hmm.emissions.share_of(tag)
        estimates = [Formula(f"P({name})", Given(tag_uses) / Given(all_uses), tag_uses / all_uses)]
        clues = hmm.emissions.clues(word, tag)
        for clue in clues:
            drawn = (Given(clue.count_with_tag) + Given(clue.doubt) * estimates[-1]) / (
                Given(clue.uses) + Given(clue.doubt)
            )
            estimates.append(Formula(f"P({name} | {clue.description})", drawn))
        word_uses = clues[-1].uses if clues and clues[-1].is_the_form else 1
        likelihood: Expression = estimates[-1] * word_uses / Given(tag_uses)
        found = search.lattice.emissions[t, search.trellis.path[t]]
        steps += [estimates[-1], Formula(f"ln P({quote(word)} | {show(name)})", ln(likelihood), found)]
        steps.append(Omitted("", estimates[:-1]))
    return steps
