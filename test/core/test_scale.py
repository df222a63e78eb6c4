import math
from contextlib import suppress

import numpy as np
import pytest

from uw_depth_ros.core.scale import NEAR_SIGMAS, NETWORK_SIGMA, Declined, Measurement, ScaleFilter


def offer(scale_filter, factor, time_s, source="range"):
    with suppress(Declined):
        scale_filter.update(Measurement(math.log(factor), 0.06, 0.03, source), time_s)


def near_bound(scale):
    return scale.factor * math.exp(-NEAR_SIGMAS * scale.sigma)


def fed(factors, rate_hz=10):
    scale_filter = ScaleFilter()
    for index, factor in enumerate(factors):
        offer(scale_filter, factor, index / rate_hz)
    return scale_filter, (len(factors) - 1) / rate_hz


def test_wild_readings_are_gated():
    scale_filter, now_s = fed([2] * 20 + [6, 2, 0.7, 5, 2, 6, 6])
    assert scale_filter.at(now_s).factor == pytest.approx(2)


@pytest.mark.parametrize("rate_hz", [4, 10, 30])
@pytest.mark.parametrize("change", [0.4, 0.85, 1.2, 3])
def test_a_true_change_is_followed_within_a_second(rate_hz, change):
    scale_filter, now_s = fed([2] * 40 + [2 * change] * rate_hz, rate_hz)
    assert scale_filter.at(now_s).factor == pytest.approx(2 * change, rel=0.04)


@pytest.mark.parametrize("first", [0.6, 10])
def test_a_wild_first_reading_does_not_stick(first):
    scale_filter, now_s = fed([first] + [2] * 9)
    assert scale_filter.at(now_s).factor == pytest.approx(2)


def test_doubt_grows_without_readings_until_it_is_the_networks():
    scale_filter, now_s = fed([2] * 20)
    scales = [scale_filter.at(now_s + later_s) for later_s in (0, 3, 600)]
    assert scales[0].sigma < 0.06 < 0.12 < scales[1].sigma < scales[2].sigma
    assert near_bound(scales[2]) == pytest.approx(math.exp(-NEAR_SIGMAS * NETWORK_SIGMA))
    assert (scales[1].age_s, scales[1].factor, scales[1].source) == (pytest.approx(3), pytest.approx(2), "range")


def test_the_interval_covers_a_wandering_scale():
    rng, scale_filter, covered = np.random.default_rng(0), ScaleFilter(), []
    for index, truth in enumerate(np.cumsum(rng.normal(0, 0.025, 2000))):
        if index % 50 < 35:
            offer(scale_filter, math.exp(truth + rng.normal(0, 0.06)), index / 10)
        scale = scale_filter.at(index / 10)
        covered.append(abs(math.log(scale.factor) - truth) < 1.645 * scale.sigma)
    assert 0.85 < np.mean(covered) < 0.98


def test_half_a_second_of_far_echoes_moves_nothing_and_millimetres_never_do():
    for wild in ([8] * 6, [1000] * 30):
        scale_filter, now_s = fed([1] * 20 + wild)
        assert scale_filter.at(now_s).factor == pytest.approx(1)


def test_the_near_bound_does_not_trust_one_far_reading_and_heeds_one_near_one():
    assert near_bound(fed([3.5])[0].at(0)) == pytest.approx(1)
    scale_filter, now_s = fed([2] * 20 + [0.5])
    assert (scale_filter.at(now_s).factor, near_bound(scale_filter.at(now_s))) == pytest.approx((2, 0.5))


def test_while_two_sensors_disagree_the_near_bound_is_the_nearer_ones():
    scale_filter = ScaleFilter()
    for index in range(60):
        offer(scale_filter, 3, index / 10, "sparse_points")
        if index % 10 == 0:
            offer(scale_filter, 0.7, index / 10)
        assert near_bound(scale_filter.at(index / 10)) == pytest.approx(0.7)
