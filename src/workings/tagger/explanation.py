"""The working of a sentence's tags and lemmas."""

from collections.abc import Sequence

from workings.algorithms.perceptron_working import Contest, PerceptronWorking
from workings.core.sizes import counted
from workings.documents.treebank import Sentence
from workings.explain.steps import Key, Omitted, Section, Step, Tokens
from workings.explain.values import quote, show
from workings.tagger.lemma_working import lemma_working
from workings.tagger.lemmatizer import Lemmatizer
from workings.tagger.tag_working import TagWorking, tags_answer
from workings.treebank.explanation import Annotation
from workings.treebank.tagset import Tagset

_MOST_WORDS_WITH_FEATURES = 25


def annotation(sentence: Sentence, tagging: TagWorking, tagset: Tagset, lemmatizer: Lemmatizer | None) -> Annotation:
    search = tagging.search
    columns = {
        column: search.choices(column, [tag[place] for tag in tagset.tags], sentence[column])
        for place, column in enumerate(tagset.columns)
    }
    firsts = columns[tagset.columns[0]]
    steps: list[Step] = [Tokens("", sentence.words, [tag.as_operand() for tag in firsts]), *tagging.steps]
    steps.append(Omitted("", [formula for formulas in columns.values() for formula in formulas]))
    if lemmatizer:
        tags = [search.tag(t) for t in range(1, search.end)]
        section, columns["lemma"] = lemma_working(lemmatizer, sentence.words, tags, sentence["lemma"])
        steps.append(section)
    # A key of MISC is only a part of that column.
    whole = {column: formulas for column, formulas in columns.items() if column in sentence.columns}
    return Annotation(tags_answer(firsts, tagging.remark), steps, whole)


def perceptron_working(perceptron: PerceptronWorking) -> TagWorking:
    """Each word's tag against its nearest rival. Close calls start open, and of a long sentence only they are shown."""
    search, names = perceptron.search, perceptron.names
    contests = perceptron.contests(names)
    margins = [contest.margin for contest in contests]
    ranked = sorted(contests, key=lambda contest: contest.margin.value if contest.margin else 0)
    steps: list[Step] = [search.path_table({"margin": margins}, decimals=2), _perceptron_key(perceptron)]
    steps += [_contest_section(perceptron, contest) for contest in sorted(ranked[:_MOST_WORDS_WITH_FEATURES])]
    if rest := ranked[_MOST_WORDS_WITH_FEATURES:]:
        wider = [contest.margin for contest in rest if contest.margin]
        steps.append(Omitted(f"The margins of {counted(len(rest), 'more word')} are wider.", wider))
    lines: list[Step] = [search.recurrence(), *search.path_lines(), *search.effort()]
    steps += [
        Section(f"The search among each word's {search.lattice.widths[1]} best tags", lines),
        perceptron.unshown(),
    ]
    closest, remark = ranked[0], ""
    if closest.margin:
        word, sides = quote(search.words[closest.t - 1]), _named(perceptron.labels_of(closest, names))
        remark = f"; the closest call is {word}, {' over '.join(map(show, sides))}"
        remark += f", by a margin of {closest.margin.value:.2f}"
    return TagWorking(search, steps, remark)


def _contest_section(perceptron: PerceptronWorking, contest: Contest) -> Section:
    names = perceptron.labels_of(contest, perceptron.names)
    table = perceptron.features_table(contest, _told_apart(names))
    title = f"{show(perceptron.words[contest.t - 1])}: {show(names[0])}"
    steps: list[Step] = [table, contest.margin] if contest.margin else [table]
    return Section(title, steps, contest.is_close, tokens=[contest.t - 1])


def _named(names: Sequence[str]) -> list[str]:
    """Tags by their first column, and where that is the same, in full."""
    firsts = [(name.split() or [name])[0] for name in names]
    return firsts if len(set(firsts)) == len(firsts) else [name.removesuffix(" _") for name in names]


def _told_apart(names: Sequence[str]) -> list[str]:
    """Tags by their first column, and where that is the same, with what only one of them has."""
    parts = [name.replace("|", " ").split() or [name] for name in names]
    if len({own[0] for own in parts}) == len(parts):
        return [own[0] for own in parts]
    return [" ".join([own[0], *(part for part in own if part not in other)]) for own, other in (parts, parts[::-1])]


def _perceptron_key(perceptron: PerceptronWorking) -> Key:
    margin = (
        "the best path's lead over the best with another of this word's likeliest tags, divided by the "
        f"{perceptron.model.margin} that training asks for. Below 1 is a close call"
    )
    return Key(
        {
            "emission": "the sum of a word's features' weights",
            "margin": margin,
            "[1]": "of the next word",
            "usual": "a form's most common tag in training",
            "kinds": "a word's likely tags, with ? if it is rare",
            "stem": "those of a known word that a new one starts with",
        }
    )
