"""The data as the programme sees them: a target value and the parents' inputs in each context."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from grnkit import Bools, Floats


@dataclass(frozen=True, eq=False)
class Observations:
    """Readings and thresholds, node × experiment × time. Steady states have one time.

    A context is an experiment, or an experiment at a time after the first. Derived arrays are
    context × node with the experiment varying fastest, so that flat order is the natural order.
    """

    genes: tuple[str, ...]
    x: Floats
    delta: Floats
    silenced: Bools
    """node × experiment."""
    gated: bool = False
    """Whether inactive and silenced parents give no input at steady state, as in a time series."""
    inhibited: Bools | None = None
    """node × experiment. An inhibited node gives no input, however high its reading."""

    @property
    def timed(self) -> bool:
        return bool(self.x.shape[2] > 1)

    @property
    def lag(self) -> int:
        """How many contexts after its own a reading serves as an input."""
        return int(self.x.shape[1]) * self.timed

    def by_context(self, array: Floats) -> Floats:
        """A node × experiment × time array as context × node."""
        return array.T.reshape(-1, len(self.genes))[self.lag :]

    @cached_property
    def values(self) -> Floats:
        return self.by_context(self.x)

    @cached_property
    def thresholds(self) -> Floats:
        return self.by_context(self.delta)

    @cached_property
    def off(self) -> Bools:
        """Where the node is silenced."""
        return np.tile(self.silenced.T, (self.x.shape[2] - self.timed, 1))

    @cached_property
    def active(self) -> Bools:
        """Where the node's activity must reach its threshold."""
        return (self.values >= self.thresholds) & ~self.off

    @cached_property
    def inactive(self) -> Bools:
        """Where the node's activity should not be positive."""
        return (self.values < self.thresholds) & ~self.off

    @cached_property
    def inputs(self) -> Floats:
        """What each node supplies as a parent."""
        earlier = self._earlier(self.x)
        if self.timed or self.gated:
            return np.where((earlier >= self._earlier(self.delta)) & ~self.off, earlier, 0.0)
        return np.nan_to_num(earlier) * (1 if self.inhibited is None else ~self.inhibited.T)

    @cached_property
    def unknown_inputs(self) -> Bools:
        return np.isnan(self._earlier(self.x))

    def correlations(self) -> Floats:
        """target × parent: the correlation of input and state, where the target is constrained."""
        counted = (self.active | self.inactive).T.astype(float)
        counts = counted.sum(axis=1, keepdims=True).clip(1)
        states = counted * (self.active.T - self.active.sum(axis=0)[:, None] / counts)
        inputs = self.inputs - self.inputs.mean(axis=0)
        squares = counted @ inputs**2 - (counted @ inputs) ** 2 / counts
        scale = np.sqrt(squares.clip(0) * (states**2).sum(axis=1, keepdims=True))
        return np.asarray(states @ inputs / np.where(scale > 0, scale, np.inf)).clip(-1, 1)

    def hiding(self, hidden: Bools) -> Self:
        """The same data with the entries of a context × node mask missing."""
        x = self.x.T.copy()
        x.reshape(-1, len(self.genes))[self.lag :][hidden] = np.nan
        return replace(self, x=x.T)

    def _earlier(self, array: Floats) -> Floats:
        return array.T.reshape(-1, len(self.genes))[: len(self.values)]
