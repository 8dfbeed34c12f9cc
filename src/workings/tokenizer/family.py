"""Tokenisers, as the rest of the package knows them."""

from workings.core.families import Caption, Family, ForeignFormat, InBuild, StreamingCommand

FAMILY = Family(
    kind="tokenizer",
    place=10,
    summary="Subword tokenisers.",
    model="workings.tokenizer.model:Tokenizer",
    commands="workings.cli.tokenizer:app",
    algorithm_tables=("workings.tokenizer.settings:ALGORITHMS",),
    public_names={"Tokenizer": "workings.tokenizer.model", "fairness": "workings.tokenizer.fairness"},
    foreign_formats=(
        ForeignFormat(
            "workings.tokenizer.formats.foreign:read",
            suffixes=(".json", ".model", ".tiktoken"),
            names=("vocab.txt", "merges.txt", "vocab.bpe", ".model.v"),
        ),
    ),
    streaming={
        "encode": StreamingCommand(
            "workings.tokenizer.streaming:encode",
            suffix=".npy",
            is_binary=True,
            companion="workings.tokenizer.formats.id_array:offsets_path",
        )
    },
    build=InBuild("workings.tokenizer.building:TokenizerPart"),
    exhibit="workings.tokenizer.exhibit:TokensExhibit",
    caption=Caption("Tokens", "The pieces into which a tokeniser cuts the text."),
)
