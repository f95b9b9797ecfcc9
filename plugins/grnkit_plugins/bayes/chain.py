import numpy as np
from grnkit_plugins.bayes import kernels, trust
from grnkit_plugins.bayes.kernels import SLOTS
from grnkit_plugins.bayes.tune import T
f32 = np.float32


class Chain:
    def __init__(self, problem, bands, rng):
        self.p, self.bands, self.rng = problem, bands, rng
        p = problem
        n, m = p.changes.shape
        R = p.regulators
        self.state = kernels.State(np.full((n, SLOTS), -1), np.zeros((n, SLOTS)), np.eye(R), p.push.copy(), p.push.copy(), np.zeros(R), np.zeros((R, R), f32))
        self.tally = kernels.Tally(np.zeros((n, R), f32), np.zeros((n, R), f32))
        self.row = kernels.workspace(n, R, m, p.courses.size)
        self.normals = rng.standard_normal(4096 + 4 * m, dtype=f32)
        self.variance, self.tvariance = np.ones((2, n, 1), f32)
        self.Y = p.changes
        self.free = np.zeros((n, m), f32) + p.unknown * f32(T.free)
        self.tfree = (p.courses.pushed | p.courses.unknown) * f32(T.free * 10)
        self.share = np.full(m, 0.3); self.tshare = np.full(p.courses.size, 0.3)
        self.lag = np.full(n, len(p.courses.lagged) // 2)
        self.trust = np.ones((len(bands), trust.BANDS + 2))
        self.odds = np.tile(p.identifiability[:R].astype(f32), (n, 1))
        self.odds[np.arange(R), np.arange(R)] = 0
        self.base = self.odds
        self.slab = T.slab
        self.offset = 1.0
        self.tres = p.courses.values[self.lag, np.arange(n)]
        self.sweeps = 0

    def beliefs(self):
        p, s, rng = self.p, self.state, self.rng
        n, R = self.odds.shape
        linked = s.parents >= 0
        degree = linked.sum(axis=1)
        total = degree.sum()
        exposure = self.odds.sum(axis=0, dtype=float)
        mean = (total + 0.5 + (0 if self.sweeps else n)) / exposure.sum()
        rate = 1 / (T.hub / mean + exposure)
        if self.bands and self.sweeps:
            rows, slots = np.nonzero(linked)
            hub = (T.hub + s.children) * rate
            for part, band in enumerate(self.bands):
                others = self.odds / self.trust[part].astype(f32)[band]
                self.trust[part] = trust.fit(np.bincount(band[rows, s.parents[rows, slots]], minlength=trust.BANDS + 2), np.bincount(band.ravel(), (others * hub).ravel(), trust.BANDS + 2))
                self.odds = others * self.trust[part].astype(f32)[band]
            exposure = self.odds.sum(axis=0, dtype=float)
            rate = 1 / (T.hub * exposure.sum() / (total + .5) + exposure)
        growth = np.ones(SLOTS)
        if T.degree and self.sweeps:
            lam = (total + 0.5) / n
            poisson = np.exp(-lam) * np.cumprod(np.r_[1, lam / np.arange(1, SLOTS + 1)]) * n
            ratio = (np.bincount(degree, minlength=SLOTS + 1) + T.degree) / (poisson + T.degree)
            growth = (ratio[1:] / ratio[:-1]) ** T.gpow
        sd = np.sqrt((self.variance if p.changes.size else self.tvariance)[:, 0].astype(float))
        reach = (sd[:R] ** (1 - T.alpha) * (p.span[:R] / 5) ** T.alpha) ** 2
        if T.learnslab and total:
            self.slab = T.slab * np.sqrt((((s.weights / sd[:, None]) ** 2 * reach[s.parents]).sum() + 3) / (total + 3))
        return kernels.Beliefs(self.odds * rate.astype(f32), T.hub, growth, 1 / (sd * self.slab) ** 2, reach, float(T.pairing), float(T.chain))

    def evidence(self, heat):
        p, c, s = self.p, self.p.courses, self.state
        Y2 = self.Y**2
        count = np.maximum(p.counts, 1)
        self.bend = T.kappa * Y2 + T.kfit * np.minimum(s.expected**2, p.span[:,None].astype(f32)**2)
        noise = self.variance / count
        precision = (p.counts > 0) * f32(heat) / ((1 - T.rho) * noise + T.kmeas * Y2)
        own = p.push_variance > 0
        slack = (T.rho * noise + self.bend * ~own) / f32(heat) + p.push_variance + self.free
        self.total = noise + self.bend + T.kmeas * Y2 + p.push_variance
        values = c.values[self.lag, np.arange(len(self.lag))]
        self.tbase = self.tvariance / np.maximum(c.counts, 1e-6) + T.tkappa * values**2
        return kernels.Evidence(self.Y, precision.astype(f32), p.push, slack.astype(f32), c.lagged, self.lag, values, (heat * T.tbeta / (self.tbase + self.tfree)).astype(f32))

    def frees(self, residual, variance, share, size):
        logit = np.log(share / (1 - share)) + 0.5 * residual**2 * (1 / variance - 1 / (variance + size)) - 0.5 * np.log1p(size / variance)
        on = self.rng.logistic(size=residual.shape) < logit
        return on * f32(size), self.rng.beta(1 + on.sum(axis=0), 2 + (~on).sum(axis=0))

    def learn(self):
        p, c, s, rng = self.p, self.p.courses, self.state, self.rng
        n, R = self.odds.shape
        if p.changes.size:
            weight = (p.counts > 0) / (self.total + self.free)
            prec = weight @ p.conditions + (1 / self.offset if p.relative else 1e-3)
            mu = ((weight * (p.changes - s.expected)) @ p.conditions + rng.standard_normal(prec.shape) * np.sqrt(prec)) / prec
            self.offset = (mu**2).mean() + 1e-4
            self.Y = p.changes - mu.astype(f32) @ p.conditions.T
            e = self.Y - s.expected
            ss = (e**2 * weight).sum(axis=1) * self.variance[:, 0] + p.within
            df = (p.counts > 0).sum(axis=1) + p.within_df
            typical = np.exp(np.mean(np.log((ss + 1e-3) / np.maximum(df, 1) * p.unit**2))) / p.unit**2
            self.variance = np.maximum((ss + T.df * typical) / rng.chisquare(df + T.df + 1e-3), (p.span / 300) ** 2).astype(f32)[:, None]
            if p.unknown.any():
                u = p.unknown
                self.free[:, u], self.share[u] = self.frees(e[:, u], self.total[:, u], self.share[u], T.free)
        if c.size:
            B = np.zeros((n, R + 1), f32)
            B[np.arange(n)[:, None], s.parents] = s.weights
            E = c.values - B[:, :R] @ c.lagged
            weight = 1 / (self.tbase + self.tfree)
            score = -0.5 * np.einsum("bgt,bgt,gt->bg", E, E, weight) - c.logdet[:, None]
            score += np.log(np.bincount(self.lag, minlength=len(E)) + 1)[:, None]
            self.lag = (score + rng.gumbel(size=score.shape)).argmax(axis=0)
            e = E[self.lag, np.arange(n)]
            ss = (e**2 * weight).sum(axis=1) * self.tvariance[:, 0]
            self.tvariance = np.maximum((ss + 1e-2) / rng.chisquare((c.counts > 0).sum(axis=1) + 1), (p.span / 300) ** 2).astype(f32)[:, None]
            u = c.unknown
            size = T.free * 10
            self.tfree[:, u], self.tshare[u] = self.frees(e[:, u], self.tbase[:, u], self.tshare[u], size)
            self.tfree[c.pushed] = 1e6

    def run(self):
        n = len(self.lag)
        burn = int(T.rounds * T.burn)
        for r in range(T.rounds):
            if r == burn:
                for a in self.tally: a[:] = 0
            heat = T.beta * T.hot ** max(1 - r / (0.7 * burn), 0)
            order = np.concatenate([self.rng.permutation(n) for _ in range(T.per)])
            kernels.sweep(order, self.evidence(heat), self.beliefs(), self.state, self.tally, self.row, self.normals, self.rng)
            self.sweeps += 1
            self.learn()
        k = (T.rounds - burn) * T.per
        return self.tally.probability / k, self.tally.weight / k
