"""How far each prior is believed: a smooth curve from confidence to odds, learned from the sampled links."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grnkit import Floats, Ints, Prior

GRADES = 10
UNKNOWN, UNLISTED, BANDS = 0, 1, GRADES + 2
"""A pair's band: a gene is unknown to the prior, the pair is not listed, or else its grade of confidence."""
WIGGLE, TILT = 0.5, 2.0
"""The prior variances of the curve's bumps and of its slope."""
BOLDNESS = np.array([0.2, 2, 8])
"""Factors on those variances."""
SCEPTICISM = 2.0
"""The log Bayes factor that a prior needs to be used at all. Below it the chain runs as if it had none."""
SHARPENING = 1.35
"""A factor on the curve, which the false links among those drawn would otherwise flatten."""
_NEWTON_STEPS = 6


def _bands(prior: Prior, order: Ints, regulators: int) -> tuple[NDArray[np.uint8], Floats]:
    """Each pair's band, and each band's mean confidence."""
    confidence, known = prior.columns(order[:regulators])[order], prior.known[order]
    bands = np.where(known[:, None] & known[:regulators], np.uint8(UNLISTED), np.uint8(UNKNOWN))
    values = confidence[listed := confidence > 0]
    # Half by rank and half by value, which suits both crowded and sparse ranges of confidence.
    place = np.searchsorted(np.sort(values), values) / max(len(values), 1) + values / values.max(
        initial=1e-300
    )
    bands[listed] = 2 + np.minimum(place / 2 * GRADES, GRADES - 1).astype(np.uint8)
    sizes = np.bincount(bands[listed], minlength=BANDS)
    return bands, np.bincount(bands[listed], values, BANDS) / np.maximum(sizes, 1)


class PairClasses:
    """Pairs, genes × regulators, grouped by their band in every prior. With no prior there is one class."""

    def __init__(self, priors: Sequence[Prior], order: Ints, regulators: int) -> None:
        self.of_pair = np.zeros((len(order), regulators), np.int32)
        self.bands = np.zeros((0, 1), np.intp)
        """prior × class."""
        self.confidences: list[Floats] = []
        for prior in priors:
            bands, confidence = _bands(prior, order, regulators)
            codes = self.of_pair * BANDS + bands
            used = np.bincount(codes.ravel()) > 0
            self.of_pair = (np.cumsum(used, dtype=np.int32) - 1)[codes]
            earlier, band = np.divmod(np.flatnonzero(used), BANDS)
            self.bands = np.vstack([self.bands[:, earlier], band])
            self.confidences.append(confidence)
        cells = [
            np.unique(np.delete(column, j), return_counts=True) for j, column in enumerate(self.of_pair.T)
        ]
        self.cell_class, self.cell_size = map(np.concatenate, zip(*cells, strict=True))
        """A cell holds the pairs of one class and one regulator."""
        self.cell_regulator = np.repeat(np.arange(regulators), [len(sizes) for _, sizes in cells])

    def odds(self, trust: Floats) -> Floats:
        """Each class's odds, from the log odds of each prior's bands."""
        return np.asarray(np.exp(np.take_along_axis(trust, self.bands, axis=1).sum(axis=0)))


def _covariance() -> Floats:
    place = np.r_[0.5, np.linspace(0, 1, BANDS - 1)]
    smooth = np.exp(-0.5 * ((place[:, None] - place) / 0.25) ** 2)
    smooth[UNKNOWN] = smooth[:, UNKNOWN] = 0
    apart = np.diag(np.arange(BANDS) <= UNLISTED)
    return np.asarray(WIGGLE * smooth + TILT * np.outer(place - 0.5, place - 0.5) + apart)


def fit(links: Ints, exposure: Floats) -> Floats:
    """Each band's log odds, from its number of links and the number in proportion to which chance gives them.

    The counts are Poisson around a Gaussian process. Timid and bold curves are averaged by their evidence.
    """
    exposure = exposure * links.sum() / exposure.sum()
    covariance = BOLDNESS[:, None, None] * _covariance()
    curves = np.zeros((len(BOLDNESS), BANDS))
    for _ in range(_NEWTON_STEPS):
        rate = exposure * np.exp(curves)
        system = np.eye(BANDS) + rate[:, :, None] * covariance
        dual = np.linalg.solve(system, (rate * curves + links - rate)[:, :, None])
        curves += np.clip((covariance @ dual)[:, :, 0] - curves, -1.5, 1.5)
    penalty = (dual[:, :, 0] * curves).sum(axis=1) + np.linalg.slogdet(system)[1]
    evidence = curves @ links - np.expm1(curves) @ exposure - penalty / 2
    total = np.logaddexp.reduce(evidence)
    if total - np.log(len(BOLDNESS)) < SCEPTICISM:
        return np.zeros(BANDS)
    return np.asarray(SHARPENING * np.exp(evidence - total) @ curves)
