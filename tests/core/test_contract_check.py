import numpy as np
import pytest

from grnkit import Evaluator, Method, Network, Prior, PriorSource
from grnkit.testing import ContractError, check_component


class Ridge(Method):
    name = "ridge"
    fault: str = ""

    def infer(self, data, prior=None, rng=None):
        Y, P = data.changes()
        A, genes = -np.linalg.solve(Y @ Y.T + 0.1 * np.eye(len(Y)), Y @ P.T).T, data.genes
        match self.fault:
            case "transposed":
                A = A.T
            case "sorted labels":
                genes = sorted(genes)
            case "own labels":
                genes = [gene.upper() for gene in genes]
            case "unseeded":
                A = A + np.random.default_rng().normal(0, 1e-3, A.shape)
            case "writes":
                data.values[0, 0] = 0
            case "forces":
                data.values.flags.writeable = True
                data.values[0, 0] = 0
            case "nan":
                A[0, 1] = np.nan
            case "guesses":
                A = rng.random(A.shape)
        network = Network(genes, A)
        if self.fault == "closure":
            network.callback = lambda: None
        return network


@pytest.mark.parametrize("fault", ["", "guesses"])
def test_honest_methods_pass_however_poor(fault):
    assert check_component(Ridge(fault=fault)) is None


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("transposed", "look transposed"),
        ("sorted labels", "another order"),
        ("own labels", "the data's genes"),
        ("unseeded", "two answers from one seed"),
        ("writes", "read-only"),
        ("forces", "changed its inputs"),
        ("nan", "must be finite"),
        ("closure", "cannot be pickled"),
    ],
)
def test_each_fault_is_caught(fault, complaint):
    with pytest.raises(ContractError, match=complaint):
        check_component(Ridge(fault=fault))


class Backwards(PriorSource):
    name = "backwards"
    needs_truth = property(lambda self: True)

    def load(self, genes, truth=None, rng=None):
        return Prior(genes, truth.weights.T > 0)


class Wordy(Evaluator):
    name = "wordy"

    def evaluate(self, trial):
        return {"verdict": "good"}


@pytest.mark.parametrize(("component", "complaint"), [(Backwards(), "transposed"), (Wordy(), "'verdict'")])
def test_other_kinds_are_checked(component, complaint):
    with pytest.raises(ContractError, match=complaint):
        check_component(component)
