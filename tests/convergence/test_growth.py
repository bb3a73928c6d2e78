import numpy as np
import pytest

from asymptotics.convergence.growth import fit_growth
from asymptotics.errors import InputError


def samples(slope, reps, seed=0):
    rng = np.random.default_rng(seed)
    return {n: slope * np.log(np.log(n)) + rng.chisquare(3, reps) for n in (30, 1000, 30_000)}


def test_tells_growth_from_none_and_says_neither_without_power():
    growing, flat, weak = (fit_growth(samples(*case)) for case in [(2, 2000), (0, 500), (0, 30)])
    assert growing.grows and not growing.is_flat(2)
    assert flat.is_flat(2) and not flat.grows
    assert not weak.grows and not weak.is_flat(0.5)


def test_the_interval_covers():
    slopes = [fit_growth(samples(2, 100, seed)).slope for seed in range(300)]
    assert 0.91 < np.mean([slope.low < 2 < slope.high for slope in slopes]) < 0.99


def test_a_failed_replicate_is_counted_and_blocks_a_finding():
    draws = samples(2, 2000)
    draws[30][0] = np.nan
    growth = fit_growth(draws)
    assert growth.failed == 1 and not growth.grows and not growth.is_flat(10)


def test_it_describes_itself():
    draws = samples(2, 2000)
    growth = fit_growth(draws)
    assert "The mean grows" in str(growth) and str(growth.means[1000]) in str(growth)
    assert "<figure" in growth._repr_html_() and str(growth.slope) in repr(growth)
    flat = str(fit_growth(samples(0, 500), np.log))
    assert "No growth shows" in flat and "against log n" in flat
    draws[30][0] = np.nan
    assert "1 of the replicates failed" in str(fit_growth(draws))


def test_one_size_is_refused():
    with pytest.raises(InputError, match="two sizes"):
        fit_growth({100: np.ones(50)})
