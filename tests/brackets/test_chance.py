"""The hash is cheaper than a standard generator, so it has to earn its place."""

import numpy as np
import pytest
from scipy import stats

from betting.brackets import chance
from betting.brackets.tournaments import FIRST_RACE_STREAM

RUNS = 2**18
# As the simulator uses them: qualifying times, then the luck and the form of 44 heats.
STREAMS = np.r_[:30, FIRST_RACE_STREAM + 16 * np.arange(88)]


def uniforms(seed):
    keys = chance.tournament_keys(chance.seed_words(seed), np.arange(RUNS, dtype=np.uint32))
    return chance.uniform(keys, STREAMS)


def independence(*columns, bins):
    cells = np.ravel_multi_index(
        [(each * bins).astype(int) for each in columns], [bins] * len(columns)
    )
    return stats.chisquare(np.bincount(cells, minlength=bins ** len(columns))).pvalue


def assert_look_uniform(p_values):
    assert min(p_values) > 0.001 / len(p_values)
    assert stats.kstest(p_values, "uniform").pvalue > 0.001


@pytest.fixture(scope="module")
def sample():
    return uniforms(0)


def test_each_stream_is_uniform_and_never_reaches_an_end(sample):
    assert 0 < sample.min() < sample.max() < 1
    assert_look_uniform([independence(row, bins=4096) for row in sample])


def test_heats_of_one_tournament_are_independent(sample):
    rng = np.random.default_rng(0)
    for size, bins in ((2, 64), (3, 16), (12, 2)):
        picks = (rng.choice(len(sample), size, replace=False) for _ in range(200))
        assert_look_uniform([independence(*sample[pick], bins=bins) for pick in picks])
    correlations = np.corrcoef(sample)[np.triu_indices(len(sample), 1)]
    assert_look_uniform(stats.norm.sf(correlations * RUNS**0.5))


@pytest.mark.parametrize("lag", [1, 2, 4000, 4096])
def test_tournaments_are_independent(sample, lag):
    assert_look_uniform([independence(row[lag:], row[:-lag], bins=32) for row in sample])


def test_seeds_are_independent(sample):
    assert_look_uniform(
        [independence(*pair, bins=32) for pair in zip(sample, uniforms(1), strict=True)]
    )


def test_the_quick_logistic_is_as_close_as_it_says():
    keys = np.arange(RUNS, dtype=np.uint32)
    exact = stats.logistic.ppf(chance.uniform(keys, STREAMS[:8]))
    assert np.abs(chance.logistic(keys, STREAMS[:8]) - exact).max() < 0.001
