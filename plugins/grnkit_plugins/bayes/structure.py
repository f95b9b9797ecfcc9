"""What one chain believes about links in general: their number, their hubs, their sizes and the priors."""

import numpy as np

from grnkit import Floats, Ints
from grnkit_plugins.bayes import trust
from grnkit_plugins.bayes.kernels import SLOTS, Beliefs, Graph
from grnkit_plugins.bayes.noise import draw_choices
from grnkit_plugins.bayes.trust import PairClasses

HUB_SHAPES = np.geomspace(0.05, 6.4, 8)
"""The shapes that the gamma prior on a regulator's propensity may take. Small ones make hubs."""
KINSHIP = 0.8
SLAB = 0.7
DEGREE_WEIGHT = 5.0


class Structure:
    def __init__(self, classes: PairClasses, identifiability: Floats, span: Floats) -> None:
        self.classes, self.identifiability, self.span = classes, identifiability, span
        self.genes = len(classes.of_pair)
        self.trust = np.zeros((len(classes.bands), trust.BANDS))
        """The log odds of each band of each prior."""
        self.links, self.hub_shape, self.growth = float(self.genes), 0.4, np.ones(SLOTS)

    def _class_odds(self) -> Floats:
        return np.asarray(np.exp(np.take_along_axis(self.trust, self.classes.bands, axis=1).sum(axis=0)))

    def _cell_odds(self) -> Floats:
        classes = self.classes
        odds = self._class_odds()[classes.cell_class] * self.identifiability[classes.cell_regulator]
        return np.asarray(odds * classes.cell_size)

    def _exposure(self) -> Floats:
        """The sum of each regulator's odds."""
        return np.bincount(self.classes.cell_regulator, self._cell_odds(), len(self.span)).astype(float)

    def _propensity(self) -> Floats:
        """Times its shape plus its number of targets, this is a regulator's posterior mean propensity."""
        exposure = self._exposure()
        return np.asarray(1 / (self.hub_shape * exposure.sum() / self.links + exposure))

    def beliefs(self, variance: Floats) -> Beliefs:
        return Beliefs(
            pair_class=self.classes.of_pair,
            class_odds=self._class_odds(),
            regulator_odds=self.identifiability * self._propensity(),
            hub_shape=self.hub_shape,
            growth=self.growth,
            target_slab=1 / (variance * SLAB**2),
            regulator_slab=np.sqrt(variance[: len(self.span)]) * self.span / 5,
            kinship=KINSHIP,
        )

    def learn(self, graph: Graph, rng: np.random.Generator) -> None:
        targets, slots = np.nonzero(graph.parents >= 0)
        regulators = graph.parents[targets, slots]
        self.links = len(targets) + 0.5
        self._learn_hubs(graph.children, rng)
        self._learn_growth(np.bincount(targets, minlength=self.genes))
        classes = self.classes
        for part, bands in enumerate(classes.bands):
            hubs = (self.hub_shape + graph.children) * self._propensity()
            band = bands[classes.cell_class]
            others = self._cell_odds() * hubs[classes.cell_regulator] / np.exp(self.trust[part, band])
            found = np.bincount(bands[classes.of_pair[targets, regulators]], minlength=trust.BANDS)
            self.trust[part] = trust.fit(found, np.bincount(band, others, trust.BANDS).astype(float))

    def _learn_hubs(self, children: Floats, rng: np.random.Generator) -> None:
        """The numbers of targets are negative binomial."""
        exposure, shapes = self._exposure(), HUB_SHAPES[:, None]
        means = self.links * exposure / exposure.sum()
        with_more = len(children) - np.cumsum(np.bincount(children.astype(int)))
        fit: Floats = np.log(shapes + np.arange(len(with_more))) @ with_more
        fit += (shapes * np.log(shapes) - (shapes + children) * np.log(shapes + means)).sum(axis=1)
        self.hub_shape = float(HUB_SHAPES[draw_choices(fit, rng)])

    def _learn_growth(self, degrees: Ints) -> None:
        """How the numbers of regulators depart from the Poisson law that independent links would give."""
        mean = self.links / self.genes
        poisson = self.genes * np.exp(-mean) * np.cumprod(np.r_[1, mean / np.arange(1, SLOTS + 1)])
        ratio = (np.bincount(degrees, minlength=SLOTS + 1) + DEGREE_WEIGHT) / (poisson + DEGREE_WEIGHT)
        self.growth = ratio[1:] / ratio[:-1]
