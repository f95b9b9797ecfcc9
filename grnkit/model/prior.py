"""What is believed about links before the data are seen."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grnkit.errors import InputError
from grnkit.model.arrays import (
    Bools,
    Floats,
    Ints,
    frozen,
    in_order,
    no_shared_genes,
    positions,
    sentences,
    unique_names,
)
from grnkit.model.display import Described
from grnkit.model.immutable import Immutable


class Links(NamedTuple):
    """Parallel arrays with an entry for each ordered pair of gene indices."""

    target: Ints
    regulator: Ints
    confidence: Floats
    sign: Ints
    """+1, -1, or 0 where the sign is not known."""


class Prior(Immutable, Described):
    """Confidences in [0, 1], `[target, regulator]`. A symmetric prior is undirected.

    Give a matrix or, for large priors, `Links`, where a repeated pair keeps its highest confidence.
    Self-links are dropped. `known` marks the genes that the source covers: a zero between two
    known genes is evidence of no link, and a zero anywhere else is no evidence. A combination of
    priors keeps them in `parts`, for methods that weigh each one.
    """

    def __init__(
        self,
        genes: Sequence[str],
        confidence: ArrayLike | Links,
        *,
        signs: ArrayLike | None = None,
        known: ArrayLike | None = None,
        parts: Sequence["Prior"] = (),
        name: str = "",
        notes: Sequence[str] = (),
    ) -> None:
        self.genes = unique_names(genes, "gene")
        size = len(self.genes)
        links = confidence if isinstance(confidence, Links) else _matrix_links(confidence, signs, self.genes)
        self.links = _tidy(links, self.genes)
        self.known: Bools = frozen(np.ones(size) if known is None else known, "known", (size,), bool)
        self.parts = tuple(parts)
        self.name = name
        self.notes = sentences(notes)

    @cached_property
    def confidence(self) -> Floats:
        """The square matrix. For many genes, `columns` or `links` take far less memory."""
        return self.columns(np.arange(len(self.genes)))

    @cached_property
    def signs(self) -> Floats:
        return self._spread(self.links.sign, np.arange(len(self.genes)))

    def columns(self, regulators: Ints) -> Floats:
        """Confidences of all targets × the regulators at these indices."""
        return self._spread(self.links.confidence, regulators)

    def look_up(self, regulator: Ints, target: Ints) -> Floats:
        """The confidences of the pairs at these gene indices, without making the matrix."""
        size = np.int64(len(self.genes))
        listed = np.append(self.links.target * size + self.links.regulator, size**2)
        wanted = target * size + regulator
        place = np.searchsorted(listed, wanted)
        return np.where(listed[place] == wanted, np.append(self.links.confidence, 0.0)[place], 0.0)

    def _spread(self, values: Floats | Ints, regulators: Ints) -> Floats:
        column = np.full(len(self.genes), -1)
        column[regulators] = np.arange(len(regulators))
        kept = column[self.links.regulator] >= 0
        matrix = np.zeros((len(self.genes), len(regulators)))
        matrix[self.links.target[kept], column[self.links.regulator[kept]]] = values[kept]
        matrix.flags.writeable = False
        return matrix

    @cached_property
    def directed(self) -> bool:
        target, regulator, confidence, _ = self.links
        # A million links at a time, so that a whole genome is not copied.
        for low, high in pairwise([0, *target[1_000_000::1_000_000].tolist(), len(self.genes)]):
            own = slice(*np.searchsorted(target, np.array([low, high], dtype=target.dtype)))
            flipped = np.flatnonzero((regulator >= low) & (regulator < high))
            # NumPy sorts numbers of 16 bits in linear time.
            narrow = regulator[flipped].astype(np.min_scalar_type(len(self.genes)))
            flipped = flipped[np.argsort(narrow, kind="stable")]
            mirrors = (regulator, target), (target, regulator), (confidence, confidence)
            if not all(np.array_equal(one[flipped], other[own]) for one, other in mirrors):
                return True
        return False

    @property
    def coverage(self) -> float:
        """The share of the genes that the source knows."""
        return float(self.known.mean())

    def aligned(self, genes: Sequence[str]) -> Self:
        """The same prior over `genes`, matched in any letter case."""
        if tuple(genes) == self.genes:
            return self
        place = positions(self.genes, genes)
        if (place < 0).all():
            raise no_shared_genes("The prior", self.genes, genes)
        known = np.zeros(len(genes), dtype=bool)
        known[place[(place >= 0) & self.known]] = True
        target, regulator = place[self.links.target], place[self.links.regulator]
        kept = (target >= 0) & (regulator >= 0)
        links = Links(target[kept], regulator[kept], self.links.confidence[kept], self.links.sign[kept])
        parts = [part.aligned(genes) for part in self.parts]
        return type(self)(genes, links, known=known, parts=parts, name=self.name, notes=self.notes)

    def facts(self) -> dict[str, str]:
        count = len(self.links.target)
        return {
            "genes known": f"{self.known.sum():,} of {len(self.genes):,}",
            "links": f"{count:,} directed" if self.directed else f"{count // 2:,} undirected",
        }


def _matrix_links(confidence: ArrayLike, signs: ArrayLike | None, genes: tuple[str, ...]) -> Links:
    def square(values: ArrayLike, what: str) -> Floats:
        return frozen(in_order(values, what, genes, genes), what, (len(genes), len(genes)))

    matrix = square(confidence, "The prior's confidence")
    pairs = np.nonzero(matrix)
    sign = np.zeros(len(pairs[0])) if signs is None else square(signs, "The prior's signs")[pairs]
    return Links(pairs[0], pairs[1], matrix[pairs], np.sign(np.nan_to_num(sign)).astype(np.int8))


def _is_tidy(links: Links) -> bool:
    """Whether these links can be shared as they are, which spares a genome's worth of sorting."""
    target, regulator, confidence, _ = links
    types = np.int32, np.int32, float, np.int8
    if any(column.flags.writeable or column.dtype != kind for column, kind in zip(links, types, strict=True)):
        return False
    rising = (target[1:] > target[:-1]) | ((target[1:] == target[:-1]) & (regulator[1:] > regulator[:-1]))
    return bool(rising.all() and (target != regulator).all() and confidence.all())


def _tidy(links: Links, genes: tuple[str, ...]) -> Links:
    """Links checked and sorted by target, then regulator, with each pair once."""
    columns: list[NDArray[Any]] = [np.asarray(column) for column in links]
    target, regulator, confidence, sign = columns
    for wrong in np.flatnonzero(~((confidence >= 0) & (confidence <= 1)))[:1]:
        raise InputError(
            f"The prior's confidence in {genes[regulator[wrong]]} → {genes[target[wrong]]} is "
            f"{confidence[wrong]:g}. Rescale confidences to lie between 0 and 1."
        )
    if _is_tidy(Links(target, regulator, confidence, sign)):
        return links
    kept = np.flatnonzero((target != regulator) & (confidence > 0))
    pair = target[kept].astype(np.int64) * len(genes) + regulator[kept]
    order = np.argsort(pair)
    kept, starts = kept[order], np.flatnonzero(np.diff(pair[order], prepend=-1))
    # A pair listed with both signs has no known sign.
    agreed = np.sign(np.maximum.reduceat(sign[kept], starts) + np.minimum.reduceat(sign[kept], starts))
    tidied = Links(
        target[kept[starts]].astype(np.int32),
        regulator[kept[starts]].astype(np.int32),
        np.maximum.reduceat(confidence[kept], starts).astype(float),
        agreed.astype(np.int8),
    )
    for column in tidied:
        column.flags.writeable = False
    return tidied
