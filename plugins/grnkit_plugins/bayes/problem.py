"""The data in the sampler's terms."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from grnkit import RELATIVE_SCALES, mean_present, median_present
from grnkit_plugins.bayes.tune import T


class Problem:
    def __init__(self, data, allowed):
        levels = data.levels
        self.rooted = data.scale == "linear" and not (levels < 0).any()
        self.power = T.power if self.rooted else 1.0
        levels = levels**self.power
        ordered = np.sort(np.nan_to_num(levels), axis=1)
        shape = (ordered.mean(axis=1) - ordered[:, 0]) / np.maximum(np.ptp(ordered, axis=1), 1e-300)
        self.order = np.lexsort((np.array(data.genes), shape.round(9), ~allowed))
        self.regulators = int(allowed.sum())
        self.index = {data.genes[g]: row for row, g in enumerate(self.order)}
        levels = levels[self.order]
        self.relative = data.scale in RELATIVE_SCALES
        groups = defaultdict(list)
        for k, sample in enumerate(data.samples):
            key = tuple(sorted((self.index.get(p.target, -1), p.kind, p.push, p.label or ("" if p.target in self.index else p.target or (sample.name if sample.time is None else sample.replicate)), p.until or np.inf) for p in sample.perturbations))
            groups[sample.time is not None, sample.condition, key, sample.time or 0.0].append(k)
        keys = sorted(groups)
        means, counts = np.zeros((2, len(levels), len(keys)))
        within = np.zeros(len(levels))
        for c, key in enumerate(keys):
            block = np.sort(levels[:, groups[key]], axis=1)
            counts[:, c] = (~np.isnan(block)).sum(axis=1)
            means[:, c] = mean_present(block)
            within += np.nansum((block - means[:, [c]]) ** 2, axis=1)
        self.within_df = np.maximum(counts - 1, 0).sum(axis=1)
        timed = np.array([key[0] for key in keys])
        steady = [key for key in keys if not key[0]]
        centre = np.zeros(len(levels)) if self.relative else np.nan_to_num(median_present(means[:, ~timed] if steady else means))
        names = sorted({key[1] for key in steady})
        self.conditions = np.array([[key[1] == name for name in names] for key in steady], dtype=np.float32).reshape(len(steady), len(names))
        Y = means - centre[:, None]
        spread = np.nan_to_num(1.48 * median_present(np.abs(Y * np.sqrt(counts))[:, ~timed] if len(steady) > 2 else np.abs(Y)))
        span = np.nan_to_num(np.abs(Y)).max(axis=1)
        unit = np.sqrt((within + 4 * spread**2) / (self.within_df + 4))
        unit = np.where(unit > 0, unit, np.sqrt(np.nan_to_num(Y**2).mean(axis=1)))
        unit = np.where(span > 0, np.maximum(unit, span / 300), 1.0)
        self.unit, self.centre, self.within = unit, centre / unit, within / unit**2
        self.span = np.maximum(span / unit, 1)
        Y /= unit[:, None]
        self.changes = np.nan_to_num(Y[:, ~timed]).astype(np.float32, order="C")
        self.counts = counts[:, ~timed].astype(np.float32, order="C")
        self.push, self.push_variance = np.zeros((2, *self.changes.shape), np.float32)
        self.unknown = np.array([any(p[0] < 0 or p[1] == "unknown" for p in key[2]) for key in steady], dtype=bool)
        own = np.zeros(len(levels))
        by_kind = defaultdict(list)
        for c, key in enumerate(steady):
            for row, kind, push, _, _ in key[2]:
                if row >= 0:
                    by_kind[kind].append((row, c, push))
        for kind, entries in by_kind.items():
            rows, columns, push = map(np.array, zip(*entries))
            nominal = self.centre[rows] * (np.maximum(1 + push, 0) ** self.power - 1) if self.rooted else push / unit[rows]
            seen, count = self.changes[rows, columns], self.counts[rows, columns]
            if kind == "inhibitor":
                self.counts[rows, columns] = self.changes[rows, columns] = 0
                mean = nominal if self.rooted else push * np.maximum(self.span[rows], 5)
                variance = 0.1 * mean**2
            else:
                weight = count / (1 + 0.1 * count * seen**2 + 0.1*np.median(seen**2))
                gain = (weight * seen * nominal).sum() / max((weight * nominal**2).sum(), 1e-300)
                mean = nominal * (gain if count.any() else 1)
                excess = max(((seen - mean) ** 2 * count - (count>0)).sum() / max((mean**2 * count).sum(), 1e-9), 0) + 0.01 + 1 / len(rows)
                variance = excess * mean**2 + np.maximum((seen - mean) ** 2 - 9, 0) * (count > 0)
            self.push[rows, columns] += mean
            self.push_variance[rows, columns] += variance
            np.maximum.at(own, rows, np.abs(mean + (seen - mean) * variance * count / (1 + variance * count)))
        largest = np.maximum(np.abs(self.changes).max(axis=1, initial=1), own)
        self.identifiability = np.where(self.push_variance.any(axis=1), np.maximum((own / largest) ** T.ident, T.identfloor), T.unpert)
        self.span = np.maximum(self.span, own)
        from grnkit_plugins.bayes.courses import Courses
        self.courses = Courses(self, [key for key in keys if key[0]], Y[:, timed], counts[:, timed])
