"""What a fitted network expects from a new perturbation."""

from dataclasses import dataclass

from grnkit.model.arrays import Floats


@dataclass(frozen=True, eq=False)
class Response:
    """Every field is a numeric array, so that a result folder can store it."""

    baseline: Floats
