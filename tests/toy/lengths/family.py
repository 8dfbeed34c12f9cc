"""Models of length, as the rest of the package knows them."""

from workings.core.families import Family, InBuild, StreamingCommand

FAMILY = Family(
    kind="lengths",
    place=90,
    summary="How long a text is.",
    model="workings.lengths.model:Lengths",
    commands="workings.lengths.commands:app",
    public_names={"Lengths": "workings.lengths.model"},
    streaming={"predict": StreamingCommand("workings.lengths.streaming:predict", suffix=".tsv")},
    build=InBuild("workings.lengths.building:LengthsPart"),
)
