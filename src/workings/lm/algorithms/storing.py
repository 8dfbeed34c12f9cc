"""Taking an estimator out of a model's file, by the algorithm that its settings name."""

from typing import Any

from workings.core.stored import Stored
from workings.lm.algorithms.base import Estimator, Markers
from workings.lm.algorithms.counted import Counted, unpack_counted
from workings.lm.algorithms.listed import Arpa, GivenProbabilities
from workings.lm.algorithms.smoothing import ALGORITHMS


def estimator_settings(estimator: Estimator) -> dict[str, Any]:
    """What `unpack_estimator` needs to know beside the estimator's own `pack`."""
    if isinstance(estimator, Counted):
        return estimator.smoothing.settings() | {"order": estimator.order}
    return {"algorithm": "arpa" if isinstance(estimator, Arpa) else "table"}


def unpack_markers(stored: Stored) -> Markers:
    return Markers(*(stored.part("markers").fact(name, bool) for name in Markers._fields))


def unpack_estimator(stored: Stored, settings: Stored, markers: Markers) -> Estimator:
    algorithm = settings.choice("algorithm", [*ALGORITHMS, "arpa", "table"])
    if algorithm in ALGORITHMS:
        return unpack_counted(stored, settings, markers)
    return (Arpa if algorithm == "arpa" else GivenProbabilities).unpack(stored, markers)
