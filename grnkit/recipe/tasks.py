"""A task and its parts. Seeds and cache keys come from what a part is, never from its position."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from grnkit.components import Component, DataGenerator, Evaluator, Method, NetworkSource, PriorSource
from grnkit.recipe.identity import digest
from grnkit.recipe.schema import titled

Part = TypeVar("Part", bound=Component, covariant=True)


@dataclass(frozen=True, slots=True)
class Variant(Generic[Part]):
    """One point of an entry's grid."""

    component: Part
    label: str
    levels: dict[str, Any]
    """The swept options."""
    identity: str
    fingerprint: str

    @property
    def title(self) -> str:
        return titled(self.label, self.levels)

    def step(self, repeat: int, parent_seed: str) -> "Step[Part]":
        seed = digest(parent_seed, self.identity, repeat)
        return Step(self, repeat, seed, digest(seed, self.fingerprint))


@dataclass(frozen=True, slots=True)
class Step(Generic[Part]):
    """One repeat of a variant."""

    variant: Variant[Part]
    repeat: int
    seed: str
    key: str

    @property
    def component(self) -> Part:
        return self.variant.component

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(int(self.seed, 16))


@dataclass(frozen=True, slots=True)
class Case:
    """One dataset: simulated from `network`, or imported with `network` as its reference."""

    network: Step[NetworkSource] | None
    data: Step[DataGenerator]

    @property
    def imported(self) -> bool:
        return not self.data.component.needs_network

    @property
    def key(self) -> str:
        return f"{self.network and self.network.key} {self.data.key}"


@dataclass(frozen=True, slots=True)
class Task:
    """One inference and its evaluation: a row of `scores.tsv`."""

    case: Case
    method: Step[Method]
    prior: Step[PriorSource] | None
    evaluators: tuple[Variant[Evaluator], ...]
    control: "Task | None"
    """The same task without its prior."""
    keeps_network: bool
    key: str
