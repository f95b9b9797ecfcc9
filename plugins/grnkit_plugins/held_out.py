"""The evaluator `held-out`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import Field

from grnkit import Dataset, Evaluator, Floats, Perturbation, Trial, hookimpl, mean_present, progress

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

    folds: int = Field(default=5, ge=2)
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
        applied, firsts, changes = _experiments(data)
        predicted, measured = np.empty((2, *changes.shape))
        with progress("Holding out", count := min(self.folds, len(groups))) as advance:
            for fold in range(count):
                rest = replace(data, truth=None, snr=None).select((folds != fold).tolist())
                network = method.infer(rest, trial.prior, trial.rng).aligned(data.genes)
                expected = network.predict(applied, None if network.response else rest)
                expected[np.isnan(changes)] = np.nan
                unseen = folds[firsts] == fold
                for departures, values in ((predicted, expected), (measured, changes)):
                    departures[:, unseen] = values[:, unseen] - mean_present(values[:, ~unseen])[:, None]
                advance(1)
        return _scores(predicted, measured)


def _targets(data: Dataset, sample: int) -> tuple[str, ...]:
    return tuple(sorted({str(each.target) for each in data.samples[sample].perturbations}))


def _experiments(data: Dataset) -> tuple[list[tuple[Perturbation, ...]], list[int], Floats]:
    """Each experiment's perturbations, its first sample, and its mean changes with NaN at its targets."""
    replicates: defaultdict[object, list[int]] = defaultdict(list)
    for column, k in enumerate(data.targeted):
        replicates[data.samples[k].experiment].append(column)
    Y, P = data.changes()
    Y[P != 0] = np.nan
    firsts = [data.targeted[columns[0]] for columns in replicates.values()]
    changes = np.column_stack([mean_present(Y[:, columns]) for columns in replicates.values()])
    return [data.samples[k].perturbations for k in firsts], firsts, changes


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
