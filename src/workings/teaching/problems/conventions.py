"""What courses differ on."""

import math
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from workings.explain.expression import Operator, ln, log2, log10
from workings.explain.steps import Section, Step, Table


class Conventions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    ties: Literal["first", "last"] = Field("first", description="which tag or label wins a tie")
    end_state: bool = Field(True, description="whether a path pays for its step to EOS")
    artificial_root: bool = Field(False, description="whether the stack starts with the word 0")
    log_base: Literal[2, 10, "e"] | None = Field(
        None, description="by default 2 for PMI and entropy, 10 for idf, and e for losses"
    )
    discounted_mass: Literal["interpolate", "back-off", "evenly", "evenly-to-unseen"] = Field(
        "interpolate", description="where it goes"
    )
    nucleus: Literal["at-least", "more-than"] = Field("at-least", description="how its mass compares with p")
    orientation: Literal["rows", "columns"] = Field("rows", description="where a table has its tags or source")
    reduce_fractions: bool = Field(True, description="if false, 2/4 stays 2/4")

    def in_base(self, value: float, usual: Literal[2, "e"]) -> float:
        """From the base in which the family gives a logarithm."""
        given, wanted = (math.log(math.e if base == "e" else base) for base in (usual, self.log_base or usual))
        return value * given / wanted

    def logarithm(self, usual: Literal[2, 10, "e"]) -> Operator:
        """For a formula: the logarithm in the course's base, or else in the family's usual one."""
        return {2: log2, 10: log10, "e": ln}[self.log_base or usual]

    def oriented(self, step: Step) -> Step:
        if isinstance(step, Section):
            return replace(step, steps=list(map(self.oriented, step.steps)))
        return (
            transposed(step)
            if self.orientation == "columns" and isinstance(step, Table) and step.columns[:1] == [""]
            else step
        )


def transposed(table: Table) -> Table:
    def turn(cell: tuple[int, int]) -> tuple[int, int]:
        return cell[1] - 1, cell[0] + 1

    grid: list[Any] = list(zip(table.columns, *table.rows, strict=True))
    marked, pointers = list(map(turn, table.marked)), [(turn(a), turn(b)) for a, b in table.pointers]
    order = {"rows": "columns", "columns": "rows"}.get(table.order, table.order)
    links = [(turn(a), turn(b)) for a, b in table.links]
    turned = replace(table, columns=list(grid[0]), rows=grid[1:], order=order)
    return replace(turned, marked=marked, pointers=pointers, links=links)
