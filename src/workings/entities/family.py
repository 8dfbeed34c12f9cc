"""Entity recognisers, as the rest of the package knows them."""

from workings.core.families import Family, InBuild, StreamingCommand

FAMILY = Family(
    kind="entities",
    place=65,
    summary="Names and other spans.",
    model="workings.entities.model:EntityRecognizer",
    commands="workings.cli.entities:app",
    algorithm_tables=("workings.entities.settings:ALGORITHMS",),
    public_names={"EntityRecognizer": "workings.entities.model"},
    streaming={"predict": StreamingCommand("workings.entities.streaming:recognize")},
    build=InBuild("workings.entities.building:EntitiesPart", source="entities"),
)
