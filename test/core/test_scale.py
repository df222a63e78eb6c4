import math

import numpy as np
import pytest

from uw_depth_ros.core.scale import NETWORK_SIGMA, Measurement, ScaleFilter


def fed(factors, rate_hz=10, noise=0.06):
    scale_filter = ScaleFilter()
    for index, factor in enumerate(factors):
        scale_filter.update(Measurement(math.log(factor), noise, 0.03, "range"), index / rate_hz)
    return scale_filter, (len(factors) - 1) / rate_hz


def test_wild_readings_are_gated():
    scale_filter, now_s = fed([2] * 20 + [6, 2, 0.7, 5, 2, 6, 6])
    assert scale_filter.at(now_s).factor == pytest.approx(2)


@pytest.mark.parametrize("rate_hz", [2, 10, 30])
@pytest.mark.parametrize("change", [0.4, 0.85, 1.2, 3])
def test_a_true_change_is_followed_within_a_second(rate_hz, change):
    scale_filter, now_s = fed([2] * 40 + [2 * change] * rate_hz, rate_hz)
    assert scale_filter.at(now_s).factor == pytest.approx(2 * change, rel=0.04)


@pytest.mark.parametrize("first", [0.6, 20])
def test_a_wild_first_reading_does_not_stick(first):
    scale_filter, now_s = fed([first] + [2] * 6)
    assert scale_filter.at(now_s).factor == pytest.approx(2)


def test_doubt_grows_without_readings_until_it_is_the_networks():
    scale_filter, now_s = fed([2] * 20)
    scales = [scale_filter.at(now_s + later_s) for later_s in (0, 3, 600)]
    assert scales[0].sigma < 0.06 < 0.12 < scales[1].sigma < scales[2].sigma == NETWORK_SIGMA
    assert (scales[1].age_s, scales[1].factor, scales[1].source) == (pytest.approx(3), pytest.approx(2), "range")


def test_the_interval_covers_a_wandering_scale():
    rng, scale_filter, covered = np.random.default_rng(0), ScaleFilter(), []
    for index, truth in enumerate(np.cumsum(rng.normal(0, 0.025, 3000))):
        if index % 50 < 35:
            scale_filter.update(Measurement(truth + rng.normal(0, 0.06), 0.06, 0, "range"), index / 10)
        scale = scale_filter.at(index / 10)
        covered.append(abs(math.log(scale.factor) - truth) < 1.645 * scale.sigma)
    assert 0.85 < np.mean(covered) < 0.95
