from collections import defaultdict
import numpy as np
from grnkit_plugins.bayes.tune import T


def _lag(times, tau):
    t = np.maximum(times[:, None] - times, 0)
    t2 = tau * T.stage * 1.001
    ramp = t - tau - t2 + (tau**2 * np.exp(-t / tau) - t2**2 * np.exp(-t / t2)) / (tau - t2)
    slopes = np.diff(np.eye(len(times)), axis=0) / np.diff(times)[:, None]
    F = -np.diff(ramp, axis=1) @ slopes
    F[:, 0] += 1
    return F


class Courses:
    def __init__(self, problem, keys, Y, counts):
        n, R = len(Y), problem.regulators
        series = defaultdict(list)
        for c, key in enumerate(keys):
            series[key[1:3]].append(c)
        self.size = len(keys)
        times = np.array([key[3] for key in keys])
        steps = np.concatenate([np.diff(times[c]) for c in series.values()] + [[]])
        step = np.median(steps) if len(steps) else 1.0
        grid = [(step * tau, omega) for tau in T.taus for omega in T.omega]
        self.lagged = np.zeros((len(grid), R, self.size), np.float32)
        self.values = np.zeros((len(grid), n, self.size), np.float32)
        self.constant = np.zeros((len(grid), self.size), np.float32)
        self.logdet = np.zeros(len(grid))
        self.counts = np.zeros((n, self.size), np.float32)
        self.pushed = np.zeros((n, self.size), bool)
        self.unknown = np.zeros(self.size, bool)
        for (condition, applied), c in series.items():
            t, y = times[c], Y[:, c].copy()
            for g in np.flatnonzero(np.isnan(y).any(axis=1)):
                seen = ~np.isnan(y[g])
                y[g] = np.interp(t, t[seen], y[g, seen]) if seen.any() else 0
            self.counts[:, c] = counts[:, c].mean(axis=1, keepdims=True)
            activity = y[:R].copy()
            until = min((p[4] for p in applied), default=np.inf)
            for row, kind, push, _, end in applied:
                if kind == "inhibitor" and row >= 0:
                    if row < R:
                        level = activity[row] + problem.centre[row]
                        activity[row] += (t <= end) * (level * (max(1 + push, 0) ** problem.power - 1) if problem.rooted else push * problem.span[row])
                elif row >= 0:
                    self.pushed[row, c[0]] = True
            self.unknown[c[0]] = bool(condition) or any(p[0] < 0 for p in applied)
            for b, (tau, omega) in enumerate(grid):
                cov = np.eye(len(t)) + omega * np.exp(-np.abs(t[:, None] - t) / (tau * T.corr))
                L = np.linalg.cholesky(cov / (1 + omega))
                W = np.linalg.inv(L)
                drive = np.exp(-np.maximum(t - until, 0) / tau) - np.exp(-np.maximum(t, 0) / tau)
                W = np.linalg.qr((W @ drive)[:, None], mode="complete")[0].T @ W
                self.logdet[b] += np.log(L.diagonal()).sum()
                self.values[b][:, c] = y @ W.T
                self.constant[b, c] = W.sum(axis=1)
                S = np.linalg.solve(np.eye(len(t)) * (1+T.smooth) + T.smooth * 0, np.eye(len(t))) if not T.smooth else np.linalg.inv(np.eye(len(t)) + T.smooth * np.diff(np.eye(len(t)),axis=0).T @ np.diff(np.eye(len(t)),axis=0))
                self.lagged[b][:, c] = activity @ (W @ _lag(t, tau) @ S).T
        if self.size:
            for b in range(len(grid)):
                one = self.constant[b] * ~self.unknown
                for M in (self.values[b], self.lagged[b]):
                    M -= np.outer(M @ one / max(one @ one, 1e-9), self.constant[b])
