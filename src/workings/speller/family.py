"""Spellers, as the rest of the package knows them."""

from workings.core.families import Caption, Family, InBuild, StreamingCommand

FAMILY = Family(
    kind="speller",
    place=50,
    summary="Spelling correction and edit distance.",
    model="workings.speller.model:Speller",
    commands="workings.cli.speller:app",
    public_names={"Speller": "workings.speller.model", "edit_distance": "workings.speller.distance"},
    streaming={"correct": StreamingCommand("workings.speller.streaming:correct")},
    build=InBuild("workings.speller.building:SpellerPart"),
    exhibit="workings.speller.exhibit:CorrectionExhibit",
    caption=Caption("Spelling", "The text with its likely slips corrected."),
)
