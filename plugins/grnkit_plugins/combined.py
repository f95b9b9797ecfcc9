"""Several priors as one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from grnkit import Links, Network, Prior, PriorSource, hookimpl


class Combined(PriorSource):
    """Several priors as one, which keeps each of them for methods that weigh them apart.

    A gene is known if any part knows it. A link whose parts disagree on its sign has none.
    """

    name = "combined"

    priors: tuple[PriorSource, ...] = Field(min_length=1)
    """The priors to combine."""
    rule: Literal["max", "mean", "independent"] = "max"
    """How a link's confidences merge: the highest; their mean over the priors that know both genes; or
    1 − ∏(1 − c), which suits sources that share no evidence."""

    @property
    def needs_truth(self) -> bool:
        return any(source.needs_truth for source in self.priors)

    def load(
        self, genes: Sequence[str], truth: Network | None = None, rng: np.random.Generator | None = None
    ) -> Prior:
        streams = (rng or np.random.default_rng(0)).spawn(len(self.priors))
        return self.merge(
            [
                source.load(genes, truth if source.needs_truth else None, stream).aligned(genes)
                for source, stream in zip(self.priors, streams, strict=True)
            ]
        )

    def merge(self, parts: Sequence[Prior]) -> Prior:
        """Combine priors that are already loaded over the same genes."""
        genes = parts[0].genes
        target, regulator, confidence, sign = map(
            np.concatenate, zip(*(part.links for part in parts), strict=True)
        )
        if self.rule != "max":  # `Prior` itself keeps the highest of a repeated pair.
            _, pair = np.unique(target.astype(np.int64) * len(genes) + regulator, return_inverse=True)
            if self.rule == "mean":
                informed = np.sum([part.known[target] & part.known[regulator] for part in parts], axis=0)
                confidence = np.bincount(pair, confidence)[pair] / np.maximum(
                    informed, np.bincount(pair)[pair]
                )
            else:
                doubt = np.ones(len(pair))
                np.multiply.at(doubt, pair, 1 - confidence)
                confidence = 1 - doubt[pair]
        return Prior(
            genes,
            Links(target, regulator, confidence, sign),
            known=np.any([part.known for part in parts], axis=0),
            parts=parts,
            name=" + ".join(part.name or "prior" for part in parts),
            notes=[note for part in parts for note in part.notes],
        )


@hookimpl
def grnkit_prior_sources() -> list[type[PriorSource]]:
    return [Combined]
