"""Saying what a build will take."""

from collections.abc import Sequence

from workings.building.part import Cost, Materials
from workings.core.sizes import counted, format_size


def notice(materials: Materials, costs: Sequence[Cost]) -> str:
    training = materials.training
    work = sum(cost.core_seconds for cost in costs)
    size = sum(cost.bytes for cost in costs)
    seconds = 5 + training.bytes * 4e-8 + work / materials.threads**0.9
    duration = f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:,.0f} minutes"
    return (
        f"Training on {format_size(training.bytes)} in {counted(training.documents, 'document')}, with "
        f"{materials.held_out.documents:,} held out. Expect about {duration} besides any compiling, and "
        f"{format_size(size)} of models."
    )
