"""A line that a method or an evaluator wants drawn."""

from dataclasses import dataclass

import numpy as np

from grnkit.model.arrays import Floats, frozen


@dataclass(frozen=True, eq=False)
class Curve:
    """y against ascending x. The report averages the curves of one name over repeats."""

    x: Floats
    y: Floats
    x_label: str
    y_label: str

    def __post_init__(self) -> None:
        shape = (np.size(self.x),)
        vars(self).update(x=frozen(self.x, "A curve's x", shape), y=frozen(self.y, "A curve's y", shape))
