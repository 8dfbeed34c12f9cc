"""Indexes, as the rest of the package knows them."""

from workings.core.families import Caption, Family, StreamingCommand

FAMILY = Family(
    kind="index",
    place=100,
    summary="An index of a corpus: counts, concordances and evidence.",
    model="workings.index.model:Index",
    commands=None,
    public_names={"Index": "workings.index.model", "keywords": "workings.index.keywords"},
    streaming={"filter": StreamingCommand("workings.documents.streaming:sift")},
    exhibit="workings.index.exhibit:ConcordanceExhibit",
    caption=Caption("Concordance", "Every place where the corpus has a word or a phrase."),
)
