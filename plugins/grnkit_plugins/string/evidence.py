"""STRING's evidence channels, and its rule for combining them."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from grnkit import Floats

Channel: TypeAlias = Literal[
    "neighborhood", "fusion", "cooccurrence", "coexpression", "experiments", "database", "textmining"
]

# Each channel's columns: in the downloads, on the website and in the API.
COLUMNS: dict[Channel, tuple[str, ...]] = {
    "neighborhood": ("neighborhood", "neighborhood_transferred", "neighborhood_on_chromosome", "nscore"),
    "fusion": ("fusion", "gene_fusion", "fscore"),
    "cooccurrence": ("cooccurence", "cooccurrence", "phylogenetic_cooccurrence", "pscore"),
    "coexpression": ("coexpression", "coexpression_transferred", "ascore"),
    "experiments": (
        "experimental",
        "experiments",
        "experiments_transferred",
        "experimentally_determined_interaction",
        "escore",
    ),
    "database": ("database", "database_transferred", "database_annotated", "dscore"),
    "textmining": ("textmining", "textmining_transferred", "automated_textmining", "tscore"),
}
CHANCE = 0.041
"""STRING's probability that two proteins taken at random are linked. Each channel's score includes it."""


def recombine(
    scores: Floats, channels: Sequence[Channel], wanted: Sequence[Channel], homology: Floats, combined: Floats
) -> Floats:
    """The combined score of the wanted channels, or 0 where they hold no evidence.

    `scores` is rows × columns and `channels` names each column's channel. Older releases discount
    co-occurrence and text mining between homologues, and newer ones do not. No header says which, so the
    rule taken is the one that gives back the file's own `combined` scores.
    """
    evidence = np.maximum(scores - CHANCE, 0) / (1 - CHANCE)
    if len(alike := np.flatnonzero(homology)):
        plain = evidence[alike]
        discounted = plain.copy()
        for channel in ("cooccurrence", "textmining"):
            columns = np.flatnonzero(np.equal(channels, channel))
            together = 1 - np.prod(1 - plain[:, columns], axis=1)
            discounted[:, columns] = 0
            discounted[:, columns[:1]] = (together * (1 - homology[alike]))[:, None]
        evidence[alike] = min(
            plain, discounted, key=lambda rule: np.abs(_merged(rule) - combined[alike]).sum()
        )
    return _merged(evidence[:, np.isin(channels, wanted)])


def _merged(evidence: Floats) -> Floats:
    doubt = np.prod(1 - evidence, axis=1)
    return np.where(doubt < 1, 1 - doubt * (1 - CHANCE), 0)
