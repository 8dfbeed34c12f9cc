"""A grammar in the explorer: its trees, and sentences of its own to try."""

from workings.core.sizes import counted
from workings.explain.exhibit import Exhibit, Lead, Sample
from workings.explain.values import first_few, quote
from workings.explain.working import Working
from workings.grammar.model import Grammar
from workings.grammar.parse import Parse
from workings.grammar.tree import Tree

_LINES, _LONGEST_LINE = 12, 12
_MOST_PARTS_SAID, _MOST_WORDS_SAID = 5, 6


class TreesExhibit(Exhibit):
    model: Grammar

    def lead(self, text: str, working: Working) -> Lead:
        """The tree's probability, and how it was chosen, are left to the working."""
        lead = super().lead(text, working)
        parses = working.result
        return lead._replace(answer=_answer(parses), note=lead.note or _note(parses)) if parses else lead

    def sample(self, seed: int) -> Sample:
        lines = self.model.sample(_LINES, seed=seed, max_words=_LONGEST_LINE)
        return Sample(lines, "The grammar made this example up, so it may not make sense.", rank=1)


def _answer(parses: list[Parse]) -> str:
    if len(parses) > 1:
        whole = sum(parse.tree is not None and not parse.pieced for parse in parses)
        return f"It finds a whole tree for {whole} of the {len(parses)} sentences."
    parse = parses[0]
    if parse.tree is None:
        missing = f" No rule has {', '.join(map(quote, parse.uncovered))}." if parse.uncovered else ""
        return f"The grammar has no tree for these words.{missing}"
    if parse.pieced:
        return "No whole tree fits these words, so this one is put together from parts."
    return _main_parts(parse.tree)


def _note(parses: list[Parse]) -> str:
    has_tree = any(parse.tree is not None for parse in parses)
    return "Each label names the kind of phrase, or of word, that hangs under it." if has_tree else ""


def _main_parts(tree: Tree) -> str:
    """Where the tree first branches."""
    while len(tree.children) == 1 and isinstance(tree.children[0], Tree):
        tree = tree.children[0]
    if len(tree.children) < 2:
        return "The text is one word, so its tree has no branches."
    said = [_words_of(child) for child in tree.children[:_MOST_PARTS_SAID]]
    more = " + …" if len(tree.children) > _MOST_PARTS_SAID else ""
    return f"The sentence has {counted(len(tree.children), 'main part')}: {' + '.join(said)}{more}."


def _words_of(part: Tree | str) -> str:
    words = [part] if isinstance(part, str) else part.words
    return quote(" ".join(first_few(words, _MOST_WORDS_SAID)))
