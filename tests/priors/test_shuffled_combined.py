import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grnkit import Prior
from grnkit_plugins.combined import Combined
from grnkit_plugins.edges import Edges
from grnkit_plugins.shuffled import Shuffled, shuffle


def random_prior(size, density, symmetric, seed):
    rng = np.random.default_rng(seed)
    confidence = rng.random((size, size)) * (rng.random((size, size)) < density)
    confidence = np.maximum(confidence, confidence.T) if symmetric else confidence
    return Prior(list(map(str, range(size))), confidence, known=rng.random(size) < 0.9)


@given(st.integers(2, 25), st.floats(0, 1), st.booleans(), st.integers(0, 99))
def test_a_shuffle_keeps_degrees_confidences_and_symmetry(size, density, symmetric, seed):
    prior = random_prior(size, density, symmetric, seed)
    shuffled = shuffle(prior, np.random.default_rng(seed))
    for axis in (0, 1):
        assert np.array_equal((shuffled.confidence > 0).sum(axis), (prior.confidence > 0).sum(axis))
    assert np.array_equal(np.sort(shuffled.links.confidence), np.sort(prior.links.confidence))
    assert np.array_equal(shuffled.known, prior.known)
    assert shuffled.directed == prior.directed


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("density", [0.05, 1])
def test_a_shuffle_forgets_the_links(symmetric, density):
    prior = random_prior(80, density, symmetric, 0)
    pairs = ~np.eye(80, dtype=bool)
    shuffled = shuffle(prior, np.random.default_rng(1))
    assert abs(np.corrcoef(prior.confidence[pairs], shuffled.confidence[pairs])[0, 1]) < 0.1


@pytest.fixture
def sources(write):
    return [
        Edges(path=write("a.tsv", "A B 0.5", "B C -0.4", "C D 0.2")),
        Edges(path=write("b.tsv", "A B 0.8", "C A 0.6")),
    ]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("max", {"A>B": 0.8, "B>C": -0.4, "C>D": 0.2, "C>A": 0.6}),
        ("mean", {"A>B": 0.65, "B>C": -0.2, "C>D": 0.2, "C>A": 0.3}),
        ("independent", {"A>B": 0.9, "B>C": -0.4, "C>D": 0.2, "C>A": 0.6}),
    ],
)
def test_rules_for_combining(sources, links, rule, expected):
    prior = Combined(priors=sources, rule=rule).load("ABCDE")
    assert links(prior) == expected
    assert prior.known.tolist() == [True] * 4 + [False]
    assert [links(part) for part in prior.parts] == [links(source.load("ABCDE")) for source in sources]


def test_shuffling_a_combination_keeps_its_parts(sources):
    prior = Shuffled(prior=Combined(priors=sources)).load("ABCDE")
    assert [len(part.links.target) for part in prior.parts] == [3, 2]
    assert list(Shuffled(prior=Combined(priors=sources)).input_files()) == [source.path for source in sources]
