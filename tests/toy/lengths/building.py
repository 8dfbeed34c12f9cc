"""The family's part in `build`."""

from workings.building.part import Cost, Part
from workings.building.sections import annotated_section

from .model import Lengths


class LengthsPart(Part[Lengths]):
    def cost(self, materials):
        return Cost(core_seconds=0, bytes=500)

    def train(self, materials):
        return Lengths.train(materials.training)

    def section(self, model, showcase):
        return annotated_section(model, showcase.example, title="The lengths", about="It measures.", scores={})
