import numpy as np
import pytest
from scipy.special import expit

import betting
from tests.support import draws, event


def prices(path, strengths, market="winner", **options):
    (found,) = betting.simulate(path, draws=strengths, markets=[market], **options).markets.values()
    return {price.selection: price for price in found}


def two_riders(mean, sd, count=4000):
    gap = np.random.default_rng(0).normal(mean, sd, count)
    return draws(*np.c_[gap, 0 * gap]), expit(gap)


@pytest.mark.parametrize(("mean", "sd"), [(0, 0.3), (0.5, 1), (-2, 0.7)])
def test_the_interval_is_the_posteriors_and_not_the_noises(mean, sd):
    strengths, truth = two_riders(mean, sd)
    price = prices(event(2), strengths)["Ann"]  # 25 runs a draw: noise alone would span 0.33
    assert [price.low, price.high] == pytest.approx(np.quantile(truth, [0.05, 0.95]), abs=0.02)


def test_identical_draws_leave_almost_no_interval():
    price = prices(event(2), two_riders(0, 0)[0])["Ann"]
    assert price.high - price.low < 0.06


@pytest.mark.parametrize(("count", "runs"), [(1, 2000), (100, 2050), (4000, 2000)])
def test_the_standard_error_is_the_error_over_seeds(count, runs):
    path, (strengths, truth) = betting.load_event(event(2)), two_riders(0, 2, count)
    betting.import_draws(strengths, "mine")
    found = [prices(path, "mine", runs=runs, seed=seed)["Ann"] for seed in range(150)]
    errors = [(price.probability - truth.mean()) / price.std_error for price in found]
    assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(1, abs=0.2)


def test_possible_is_never_shown_as_impossible_nor_likely_as_certain():
    path, strengths = event(results="sf,1,Ann,1 sf,1,Dee,2"), draws([60, 30, 0, 0])
    winner = prices(path, strengths, runs=1000)
    assert 0 < winner["Cat"].probability < 1 / 1000 < winner["Cat"].high
    assert winner["Cat"].never_came_up
    assert winner["Ann"].probability < 1
    assert (winner["Dee"].probability, winner["Dee"].fair_odds) == (0, None)
    assert sum(price.probability for price in winner.values()) == pytest.approx(1, abs=1e-12)
    final = prices(path, strengths, "reach-final", runs=1000)
    assert final["Bea"].probability < final["Ann"].probability == 1


@pytest.mark.parametrize(
    ("market", "message"),
    [
        ("winer", "Did you mean 'winner'"),
        ("ahead:Ann", "no market"),
        ("ahead:Ann,Zoe", "'Zoe' is not entered"),
        ("match:Ann,Bea", "not among the coming heats"),
        ("reach-quarterfinal", "has no round"),
    ],
)
def test_a_market_that_does_not_exist_is_refused(market, message):
    with pytest.raises(betting.InputError, match=message):
        prices(event(), draws([0, 0, 0, 0]), market)
