"""Draws that steady states and time courses share."""

import numpy as np

from grnkit import Bools, Floats, Ints
from grnkit_plugins.bayes.kernels import Singles
from grnkit_plugins.bayes.measurements import MOST_SIGNAL, Measurements

LEAST_SPREAD = 0.05
"""Genes' log variances are taken to differ by at least this variance."""


def draw_variances(squares: Floats, df: Floats, data: Measurements, rng: np.random.Generator) -> Singles:
    """Each gene's noise variance as a column, drawn towards the others' as far as they prove alike."""
    df = np.maximum(df, 0.5)
    logs = np.log((squares + 1e-3) / df * data.unit**2) + 1 / df
    error = 2 / df * (1 + 1 / df)
    usual = logs[data.varies].mean()
    spread = max(logs[data.varies].var() - error[data.varies].mean(), LEAST_SPREAD)
    share = spread / (spread + error)
    drawn = usual + share * (logs - usual) + np.sqrt(share * error) * rng.standard_normal(len(logs))
    variance = np.maximum(np.exp(drawn) / data.unit**2, (data.span / MOST_SIGNAL) ** 2)
    return np.where(data.varies, variance, 1).astype(np.float32)[:, None]


def draw_choices(log_weights: Floats, rng: np.random.Generator) -> Ints:
    """An index along the first axis, in proportion to the weights."""
    return np.asarray((log_weights + rng.gumbel(size=log_weights.shape)).argmax(axis=0))


class HiddenPushes:
    """Which genes are pushed in the columns whose targets are unknown. A push adds variance."""

    def __init__(self, columns: Bools, sizes: Floats) -> None:
        """`sizes` holds the variance of a push on each gene."""
        self.columns, self.size = np.flatnonzero(columns), sizes.astype(np.float32)[:, None]
        self.variance: Singles = self.size * columns
        self.share = np.full(len(self.columns), 0.3)

    def learn(self, residual: Singles, noise: Singles, rng: np.random.Generator) -> None:
        if len(self.columns):
            residual, noise = residual[:, self.columns], noise[:, self.columns]
            evidence = residual**2 * (1 / noise - 1 / (noise + self.size)) - np.log1p(self.size / noise)
            pushed = rng.logistic(size=noise.shape) < evidence / 2 + np.log(self.share / (1 - self.share))
            self.variance[:, self.columns] = pushed * self.size
            self.share = rng.beta(1 + pushed.sum(axis=0), 2 + (~pushed).sum(axis=0))
