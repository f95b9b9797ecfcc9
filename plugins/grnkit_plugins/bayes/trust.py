import numpy as np
from grnkit_plugins.bayes.tune import T

BANDS = 12


def bands(prior, problem):
    R = problem.regulators
    confidence = prior.columns(problem.order[:R])[problem.order]
    known = prior.known[problem.order]
    band = np.where(known[:, None] & known[:R], 1, 0).astype(np.uint8)
    listed = confidence > 0
    if listed.any():
        values = confidence[listed]
        rank = np.searchsorted(np.sort(values), values) / len(values)
        band[listed] = 2 + np.minimum((rank + values / values.max()) / 2 * BANDS, BANDS - 1).astype(np.uint8)
    return band


def fit(links, exposure):
    size = BANDS + 2
    position = np.r_[0, np.linspace(0, 1, size - 1)]
    cov = T.trust**2 * np.exp(-0.5 * ((position[:, None] - position) / 0.25) ** 2) + np.outer(position - .5, position - .5) * 4 * T.trust**2
    cov[0] = cov[:, 0] = 0
    cov[0, 0] = cov[1, 1] = cov[1, 1] + 1
    exposure = exposure * links.sum() / exposure.sum()
    best, result = 0.0, np.zeros(size)
    fits, scores = [np.zeros(size)], [1.0]
    for scale in (0.1, 1.0, 4.0):
        f = np.zeros(size)
        for _ in range(8):
            rate = exposure * np.exp(f)
            M = np.eye(size) + rate[:, None] * cov * scale
            a = np.linalg.solve(M, rate * f + links - rate)
            f += np.clip(scale * cov @ a - f, -1.5, 1.5)
        fits.append(f)
        scores.append(links @ f - exposure @ np.expm1(f) - 0.5 * a @ f - 0.5 * np.linalg.slogdet(M)[1])
    weight = np.exp(np.array(scores) - max(scores))
    return np.exp(weight @ np.array(fits) / weight.sum())
