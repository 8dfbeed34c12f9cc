"""Entity recognisers, as the rest of the package knows them."""

from workings.core.families import Caption, Family, InBuild, StreamingCommand

FAMILY = Family(
    kind="entities",
    place=65,
    summary="Names and other spans.",
    model="workings.entities.model:EntityRecognizer",
    commands="workings.cli.entities:app",
    variants={"neural-entities": "workings.neural.entities:NeuralRecognizer"},
    algorithm_tables=("workings.entities.settings:ALGORITHMS",),
    network_reader="workings.neural.entities:NeuralRecognizer.from_hub",
    public_names={"EntityRecognizer": "workings.entities.model"},
    streaming={"predict": StreamingCommand("workings.entities.streaming:recognize")},
    build=InBuild("workings.entities.building:EntitiesPart", source="entities"),
    exhibit="workings.entities.exhibit:SpansExhibit",
    caption=Caption("Names", "The people, places and other named things in the text."),
)
