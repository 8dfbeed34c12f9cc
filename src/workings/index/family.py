"""Indexes, as the rest of the package knows them."""

from workings.core.families import Family, StreamingCommand

FAMILY = Family(
    kind="index",
    place=100,
    summary="An index of a corpus: counts, concordances and evidence.",
    model="workings.index.model:Index",
    commands=None,
    public_names={"Index": "workings.index.model", "keywords": "workings.index.keywords"},
    streaming={"filter": StreamingCommand("workings.documents.streaming:sift")},
)
