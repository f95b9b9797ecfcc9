"""Run chains until their average is steady, and cut the ranking."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from grnkit import Bools, Floats, InferenceError, progress, thread_count, thread_map
from grnkit_plugins.bayes.chain import Averages, Chain, Problem

TOLERANCE = 0.03
"""Chains are added while their disagreement, divided by their number, is above this."""
MOST_BATCHES = 3


class Posterior(NamedTuple):
    """Matrices are genes × regulators, in the sampler's order and units."""

    probability: Floats
    slope: Floats
    """The mean, given that the link is there."""
    trust: Floats
    chains: int
    disagreement: float
    """The share of one chain's links that another would dispute."""
    settled: bool


def sample(problem: Problem, chains: int, sweeps: int, rng: np.random.Generator) -> Posterior:
    total, slope = np.zeros((2, *problem.classes.of_pair.shape))
    squares, trusts = 0.0, []
    for batch in range(MOST_BATCHES):
        title = "Sampling more, as the chains disagree" if batch else "Sampling"
        for chain in _chains(problem, sweeps, rng.integers(2**63, size=chains).tolist(), title):
            total += chain.probability
            slope += chain.slope
            squares += float(np.square(chain.probability).sum(dtype=float))
            trusts.append(chain.trust)
        if not np.isfinite(squares + slope.sum()):
            raise InferenceError("The sampler diverged. Check the data for extreme values, and their scale.")
        count = len(trusts)
        variance = max(squares - float(np.square(total).sum()) / count, 0) / (count - 1)
        disagreement = variance / (squares / count + 1)
        if settled := disagreement / count <= TOLERANCE:
            break
    slope /= np.maximum(total, 1e-30)
    return Posterior(
        np.minimum(total / count, 1), slope, np.mean(trusts, axis=0), count, disagreement, settled
    )


def _chains(problem: Problem, sweeps: int, seeds: list[int], title: str) -> Iterator[Averages]:
    """In order, and only as many at once as there are threads, since each holds two large matrices."""
    # BLAS's own threads would fight the chains for the cores.
    with progress(title, len(seeds) * sweeps) as advance, threadpool_limits(1):
        wave = thread_count()
        for first in range(0, len(seeds), wave):
            yield from thread_map(
                lambda seed: Chain(problem, seed).run(sweeps, advance), seeds[first : first + wave]
            )


def select(probability: Floats, fdr: float) -> Bools:
    """The longest top list whose mean chance of being false is within `fdr`. Ties stay together.

    Certain links would leave room for hopeless ones, so those far below `1 - fdr` are never taken.
    """
    ranked = np.sort(probability[probability > (1 - fdr) / 3])[::-1]
    within = np.cumsum(1 - ranked) <= fdr * np.arange(1, len(ranked) + 1)
    cuts = ranked[within & (np.diff(ranked, append=-1) < 0)]
    return np.asarray(probability >= cuts.min(initial=np.inf))
