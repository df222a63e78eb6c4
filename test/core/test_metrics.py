import math

import numpy as np
import pytest

from uw_depth_ros.core.metrics import mean_scores, score

TRUE = np.array([1, 2, 4, np.nan, np.inf])


def test_scores_match_values_worked_out_by_hand():
    scores = score(np.array([2.0, 4, 16, 99, 99]), TRUE, metric=True)
    assert scores.abs_rel == pytest.approx(1 / 3)
    assert scores.abs_rel_unscaled == pytest.approx(5 / 3)
    assert scores.delta1 == pytest.approx(2 / 3)
    assert scores.si_mse == pytest.approx(math.log(2) ** 2 / 9)
    assert scores.rho == pytest.approx(68 / math.sqrt(14 * 344))


def test_a_constant_map_has_no_correlation():
    assert score(np.full(5, 3.0), TRUE, metric=True).rho == 0


@pytest.mark.parametrize("withheld", [np.nan, np.inf])
def test_withholding_a_pixel_counts_as_an_error(withheld):
    scores = score(np.array([1, 2, withheld, 1, 1]), TRUE, metric=True)
    assert (scores.abs_rel, scores.delta1, scores.coverage) == pytest.approx((1 / 3, 2 / 3, 2 / 3))


def test_sites_without_true_scale_stay_out_of_the_unscaled_mean():
    doubled = np.array([2.0, 4, 8, 1, 1])
    assert mean_scores([score(doubled, TRUE, True), score(9 * doubled, TRUE, False)]).abs_rel_unscaled == 1


def test_uncertainty_is_scored_by_its_interval_and_by_the_errors_that_it_picks_out():
    true, predicted = np.ones(5), np.array([1, 1, 1, 1.1, 2])
    honest, perverse = (
        score(predicted, true, True, np.array([0.1, 0.1, *ends])) for ends in ([0.1, 0.1, 0.5], [0.5, 0.05, 0.05])
    )
    assert (honest.within_interval, honest.abs_rel_surest) == pytest.approx((1, 0.1 / 4))
    assert (perverse.within_interval, perverse.abs_rel_surest) == pytest.approx((0.6, 1.1 / 4))
    assert math.isnan(score(predicted, true, True, np.full(5, 0.2)).abs_rel_surest)
