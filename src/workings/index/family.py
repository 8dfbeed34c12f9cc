"""Indexes, as the rest of the package knows them."""

from workings.core.families import Family

FAMILY = Family(
    kind="index",
    place=100,
    summary="An index of a corpus: counts, concordances and evidence.",
    model="workings.index.model:Index",
    commands=None,
    public_names={"Index": "workings.index.model"},
)
