"""A line that a method or an evaluator wants drawn."""

from dataclasses import dataclass

import numpy as np

from grnkit.model.arrays import Floats, frozen


@dataclass(frozen=True, eq=False)
class Curve:
    """y against x, kept in ascending order of x. The report averages the curves of one name over repeats."""

    x: Floats
    y: Floats
    x_label: str
    y_label: str

    def __post_init__(self) -> None:
        shape = (np.size(self.x),)
        x, y = frozen(self.x, "A curve's x", shape), frozen(self.y, "A curve's y", shape)
        if (x[1:] < x[:-1]).any():
            order = np.argsort(x, kind="stable")
            x, y = frozen(x[order], "x", shape), frozen(y[order], "y", shape)
        vars(self).update(x=x, y=y)
