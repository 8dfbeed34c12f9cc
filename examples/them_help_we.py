"""Which refinement stops `them help we`? python examples/them_help_we.py [TREES]

A plain grammar has one NP and one PRP, so a pronoun can stand wherever any can. One parent marks the subject's NP, but
both pronouns are still PRP^NP. Only a tag that sees its grandparent knows its case.
"""

import sys

import workings as wk

TREES = [
    "(S (NP (PRP we)) (VP (V help) (NP (PRP them))))",
    "(S (NP (PRP we)) (VP (V walk) (PP (P to) (NP (D the) (N shop)))))",
]
REFINEMENTS = {
    "plain": {},
    "parents": {"parents": 1},
    "parents, on tags too": {"parents": 1, "split_tags": True},
    "grandparents, on tags too": {"parents": 2, "split_tags": True},
}


def main(trees=TREES):
    print(f"{'':26}{'we help them':>14}{'them help we':>14}")
    for name, options in REFINEMENTS.items():
        grammar = wk.Grammar.train(trees, algorithm="plain", **options)
        chances = [float(grammar.inside(text)) for text in ("we help them", "them help we")]
        print(f"{name:26}" + "".join(f"{chance:>14.3g}" for chance in chances))


if __name__ == "__main__":
    main(*sys.argv[1:])
