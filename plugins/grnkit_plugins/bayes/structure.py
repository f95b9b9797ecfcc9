"""What one chain believes about links in general: their number, their hubs, their sizes and the priors."""

import numpy as np

from grnkit import Floats, Ints
from grnkit_plugins.bayes import trust
from grnkit_plugins.bayes.kernels import SLOTS, Beliefs, Graph
from grnkit_plugins.bayes.noise import draw_choices
from grnkit_plugins.bayes.trust import PairClasses

HUB_SHAPES = np.geomspace(0.025, 6.4, 9)
"""The shapes that the gamma prior on a regulator's propensity may take. Small ones make hubs."""
KINSHIP = 0.8
"""The prior correlation of a link's slopes at steady state and in time."""
FIRST_SLAB, LEAST_SLAB = 0.7, 0.3
"""The spread of the slopes, with each gene's largest change as its unit. Were it free to vanish, any
number of links would fit."""
LEAST_LINKS = 0.2
"""Links per gene that the prior expects beyond those drawn, so that an empty network is no trap."""
_GUESS_WEIGHT = 5.0  # The number of observations that a first guess is worth.


class Structure:
    def __init__(self, classes: PairClasses, identifiability: Floats, span: Floats) -> None:
        self.classes, self.identifiability, self.span = classes, identifiability, span
        self.genes = len(classes.of_pair)
        self.trust = np.zeros((len(classes.bands), trust.BANDS))
        """The log odds of each band of each prior."""
        self.links, self.hub_shape, self.growth = float(self.genes), 0.4, np.ones(SLOTS)
        self.slab = FIRST_SLAB

    def _cell_odds(self) -> Floats:
        classes = self.classes
        odds = classes.odds(self.trust)[classes.cell_class] * self.identifiability[classes.cell_regulator]
        return np.asarray(odds * classes.cell_size)

    def _exposure(self) -> Floats:
        """The sum of each regulator's odds."""
        return np.bincount(self.classes.cell_regulator, self._cell_odds(), len(self.identifiability)).astype(
            float
        )

    def _propensity(self) -> Floats:
        """Times its shape plus its number of targets, this is a regulator's posterior mean propensity."""
        exposure = self._exposure()
        # A regulator that a trusted prior favours is also likelier to be a hub, so it is only half charged.
        exposure = (exposure + self.identifiability * exposure.sum() / self.identifiability.sum()) / 2
        return np.asarray(1 / (self.hub_shape * exposure.sum() / self.links + exposure))

    def beliefs(self) -> Beliefs:
        return Beliefs(
            pair_class=self.classes.of_pair,
            class_odds=self.classes.odds(self.trust),
            regulator_odds=self.identifiability * self._propensity(),
            hub_shape=self.hub_shape,
            growth=self.growth,
            target_slab=1 / (self.span * self.slab) ** 2,
            regulator_slab=self.span[: len(self.identifiability)] ** 2,
            kinship=KINSHIP,
        )

    def learn(self, graph: Graph, rng: np.random.Generator) -> None:
        targets, slots = np.nonzero(graph.parents >= 0)
        regulators = graph.parents[targets, slots]
        self.links = len(targets) + LEAST_LINKS * self.genes
        self._learn_hubs(graph.children, rng)
        self._learn_growth(np.bincount(targets, minlength=self.genes))
        sizes = (graph.slopes[0, targets, slots] * self.span[regulators] / self.span[targets]) ** 2
        typical = (sizes.sum() + _GUESS_WEIGHT * FIRST_SLAB**2) / (len(sizes) + _GUESS_WEIGHT)
        self.slab = float(np.sqrt(typical + LEAST_SLAB**2))
        self._learn_trust(graph.children, self.classes.of_pair[targets, regulators])

    def _learn_trust(self, children: Floats, linked_classes: Ints) -> None:
        classes = self.classes
        for part, bands in enumerate(classes.bands):
            hubs = (self.hub_shape + children) * self._propensity()
            band = bands[classes.cell_class]
            others = self._cell_odds() * hubs[classes.cell_regulator] / np.exp(self.trust[part, band])
            found = np.bincount(bands[linked_classes], minlength=trust.BANDS)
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
        ratio = (np.bincount(degrees, minlength=SLOTS + 1) + _GUESS_WEIGHT) / (poisson + _GUESS_WEIGHT)
        self.growth = ratio[1:] / ratio[:-1]
