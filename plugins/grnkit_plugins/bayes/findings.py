"""What a fit says about itself, as notes and details."""

from collections.abc import Iterator, Sequence

import numpy as np

from grnkit import Bools, Curve, Floats, Prior
from grnkit_plugins.bayes.posterior import Posterior
from grnkit_plugins.bayes.trust import BANDS, UNKNOWN, PairClasses

_NOTABLE = 1.5


def on_selection(probability: Floats, selected: Bools, fdr: float) -> Iterator[str]:
    if not selected.any():
        yield (
            f"No link passes a false discovery rate of {fdr:g}: the best has a probability of "
            f"{probability.max():.2f}. The scores still rank the pairs. Replicates, stronger perturbations "
            "or a prior would add evidence."
        )


def on_chains(posterior: Posterior) -> Iterator[str]:
    if not posterior.settled:
        yield (
            f"The {posterior.chains} chains disagree on {posterior.disagreement:.0%} of their links, so "
            "several networks fit these data. Disputed links get middling probabilities, which vary with "
            "the seed. Raise the option `chains` to steady them."
        )


def on_priors(
    priors: Sequence[Prior], classes: PairClasses, trusts: Floats
) -> tuple[list[str], dict[str, float | Curve]]:
    """A prior's trust is the odds of its most confident pairs over those of its least confident."""
    notes: list[str] = []
    details: dict[str, float | Curve] = {}
    for part, prior in enumerate(priors):
        sizes = np.bincount(classes.bands[part, classes.cell_class], classes.cell_size, BANDS)
        sizes[UNKNOWN] = 0
        used = np.flatnonzero(sizes)
        key = "prior_trust" if len(priors) == 1 else f"prior_{part + 1}_trust"
        name = f"The prior {prior.name or (part + 1 if len(priors) > 1 else '')}".strip()
        if len(used) < 2:
            details[key] = 1.0
            notes.append(f"{name} does not tell the candidate links apart, so it had no effect.")
            continue
        log_odds, share = trusts[part, used], np.cumsum(sizes[used]) / sizes.sum()
        odds = np.exp(log_odds) / np.average(np.exp(log_odds), weights=sizes[used])
        low = (share <= 0.5) | (used == used[0])
        high = ~low & ((share > 0.9) | (used == used[-1]))
        top, bottom = (np.average(odds[each], weights=sizes[used][each]) for each in (high, low))
        details[key] = ratio = float(top / bottom)
        details[f"{key}_curve"] = Curve(
            classes.confidences[part][used], odds, "Prior confidence", "Factor on a link's odds"
        )
        notes.append(f"{name} {_verdict(ratio)}.")
    return notes, details


def _verdict(ratio: float) -> str:
    if ratio > _NOTABLE:
        return "agrees with the data, so its confident pairs were favoured"
    if ratio < 1 / _NOTABLE:
        return "runs against the data, so its weak pairs were favoured"
    return "found little support in the data, so it was given little weight"
