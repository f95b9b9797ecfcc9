"""The evaluator `held-out`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import Field

from grnkit import (
    Dataset,
    Evaluator,
    Floats,
    Perturbation,
    Response,
    Trial,
    hookimpl,
    mean_present,
    progress,
)

FEWEST_EXPERIMENTS = 5


class HeldOut(Evaluator):
    """How well the method predicts experiments that it did not see. It needs no true network.

    The steady states with measured targets are dealt into folds, and all samples with the same
    targets go together. For each fold the method runs again without them. Its prediction is the
    network's response, plus the mean of what that leaves unexplained in the other experiments.
    `held_out_skill` is 1 - its squared error over that of the mean response: 1 is perfect, and a
    network with no links gets 0. `held_out_correlation` compares the predicted and the measured
    departures from the mean response. The perturbed genes themselves are never scored.
    """

    name = "held-out"
    needs_truth = False
    headline = ("held_out_skill",)

    folds: int = Field(5, ge=2)
    """How many times the method is run again. At most, once for each set of targets."""

    def evaluate(self, trial: Trial) -> Mapping[str, float]:
        data, method = trial.data, trial.method
        if data is None or method is None:
            return {}
        groups = sorted({_targets(data, k) for k in data.targeted})
        if len(groups) < FEWEST_EXPERIMENTS:
            return {}
        # The folds are the same for every method and prior, so that their scores are paired.
        dealt = np.random.default_rng(0).permutation(len(groups)) % self.folds
        fold_of = dict(zip(groups, dealt.tolist(), strict=True))
        folds = np.array([fold_of.get(_targets(data, k), -1) for k in range(len(data.samples))])
        predicted, measured = [], []
        with progress("Holding out", count := min(self.folds, len(groups))) as advance:
            for fold in range(count):
                rest = replace(data, truth=None, snr=None).select((folds != fold).tolist())
                network = method.infer(rest, trial.prior, trial.rng).aligned(data.genes)
                response = network.response or Response.fit(network, rest)
                seen, explained = _compare(response, rest, rest, list(rest.targeted))
                unseen, expected = _compare(
                    response, data, rest, [k for k in data.targeted if folds[k] == fold]
                )
                explained[np.isnan(seen)] = np.nan
                predicted.append(expected - mean_present(explained)[:, None])
                measured.append(unseen - mean_present(seen)[:, None])
                advance(1)
        return _scores(np.hstack(predicted), np.hstack(measured))


def _targets(data: Dataset, sample: int) -> tuple[str, ...]:
    return tuple(sorted({str(each.target) for each in data.samples[sample].perturbations}))


def _compare(response: Response, data: Dataset, rest: Dataset, samples: list[int]) -> tuple[Floats, Floats]:
    """Measured and predicted changes of each experiment, with NaN measured for its own targets."""
    replicates: defaultdict[tuple[str, frozenset[Perturbation]], list[int]] = defaultdict(list)
    for k in samples:
        replicates[data.samples[k].experiment].append(k)
    baselines = {condition: rest.baseline(condition) for condition in {each for each, _ in replicates}}
    measured = np.empty((len(data.genes), len(replicates)))
    for column, ((condition, applied), members) in enumerate(replicates.items()):
        measured[:, column] = mean_present(data.levels[:, members]) - baselines[condition]
        measured[[data.index[str(each.target)] for each in applied], column] = np.nan
    return measured, response.predict(data.genes, [applied for _, applied in replicates])


def _scores(predicted: Floats, measured: Floats) -> dict[str, float]:
    """Both are departures from the mean response."""
    scored = ~np.isnan(predicted + measured)
    predicted, measured = predicted[scored], measured[scored]
    if not (total := measured @ measured):
        return {}
    return {
        "held_out_skill": float(1 - np.sum((measured - predicted) ** 2) / total),
        "held_out_skill_chance": 0.0,
        "held_out_correlation": float(predicted @ measured / (np.sqrt(total * (predicted @ predicted)) or 1)),
        "held_out_correlation_chance": 0.0,
    }


@hookimpl
def grnkit_evaluators() -> list[type[Evaluator]]:
    return [HeldOut]
