"""The filters over time, around the real network."""

import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from uw_depth_ros import Camera, DepthEstimator
from uw_depth_ros.core.cloud import rays
from uw_depth_ros.core.image_files import write_rgb
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.stream import DepthStream
from uw_depth_ros.errors import InputError

from samples import at, echo, relative_difference

CAMERA = Camera.from_fov((640, 360), 75)
FORWARD = Rigging(range_sensor="forward")


@pytest.fixture
def stream(estimator):
    return DepthStream(estimator, Sensors())


def step(stream, rgb, moment, rigging=FORWARD):
    return stream.next(rgb, CAMERA, moment, "optical", rigging)


def ahead_m(depth):
    return float(depth.fine[96, 128])


def cloud(xyz_m, frame_id="optical"):
    fields = [SimpleNamespace(name=name, offset=8 * index, datatype=8) for index, name in enumerate("xyz")]
    layout = {"height": 1, "width": len(xyz_m), "point_step": 24, "row_step": 24 * len(xyz_m), "is_bigendian": True}
    return SimpleNamespace(
        header=SimpleNamespace(frame_id=frame_id), fields=fields, data=xyz_m.astype(">f8").tobytes(), **layout
    )


def test_the_scale_outlasts_a_lost_lock_with_growing_doubt_and_resets_when_time_jumps_back(stream, rgb):
    for time_s in (-0.1, 0):
        stream.sensors.range.add(echo(4), at(time_s))
        locked = step(stream, rgb, at(time_s))
    assert ahead_m(locked) == pytest.approx(4, rel=0.15)
    lost = step(stream, rgb, at(5))
    assert ahead_m(lost) == pytest.approx(ahead_m(locked))
    assert lost.scale.sigma > 1.5 * locked.scale.sigma
    assert "stale" in stream.troubles(FORWARD)["range"]
    assert step(stream, rgb, at(-50)).scale.source == "network"


@pytest.mark.parametrize("range_m", [-1, 0, math.nan, math.inf, -math.inf, 0.1, 50, 60, 3e38])
def test_a_range_with_no_lock_is_ignored_and_named(stream, rgb, range_m):
    stream.sensors.range.add(echo(range_m), at(0))
    assert step(stream, rgb, at(0)).scale.source == "network"
    assert "no lock" in stream.troubles(FORWARD)["range"]


def test_the_metres_outlast_odd_stamps_and_a_new_model_and_follow_one_reading_after_a_gap(stream, rgb):
    stream.sensors.range.add(echo(1), at(0))
    locked = step(stream, rgb, at(0))
    assert step(stream, rgb, at(-0.001)).scale.factor == locked.scale.factor
    assert step(stream, rgb, Moment(at(-0.001).stamp_ns, 60, 60)).scale.age_s > 59
    stream.swap(DepthEstimator("paper", "onnxruntime"))
    swapped_m = step(stream, rgb, at(0.1)).fine
    assert median_ratio(swapped_m, resized(locked.fine, (96, 64))) == pytest.approx(1, rel=0.05)
    stream.sensors.range.add(echo(4), at(2))
    assert step(stream, rgb, at(2)).fine[32, 48] == pytest.approx(4, rel=0.2)


def test_a_late_reading_is_compared_with_the_frame_of_its_own_stamp(stream, rgb, estimator):
    step(stream, rgb, at(0))
    stream.sensors.range.add(echo(2 * ahead_m(estimator.estimate(rgb))), Moment(at(0).stamp_ns, 0.4, 0.4))
    assert step(
        stream, rgb[:200, :356].repeat(9, 0)[::5].repeat(9, 1)[:, ::5][:, :640], at(0.4)
    ).scale.factor == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize(
    ("reading", "frame", "source", "trouble"),
    [
        (Moment(100 * 10**9, 0), Moment(70 * 10**9, 0, 30), "range", "stamp skew of +30.0 s"),
        (Moment(130 * 10**9, 0, -30), Moment(100 * 10**9, 0), "range", "stamp skew of +30.0 s"),
        (Moment(70 * 10**9, 0, 30), Moment(100 * 10**9, 0), "network", "stale"),
        (Moment(0, 5), Moment(0, 5.03), "range", ""),
    ],
    ids=["the camera's clock is off", "the sensor's runs ahead", "a stale reading", "zero stamps"],
)
def test_stamps_that_cannot_be_compared_give_way_to_arrival(stream, rgb, reading, frame, source, trouble):
    stream.sensors.range.add(echo(4), reading)
    assert step(stream, rgb, frame).scale.source == source
    assert trouble in stream.troubles(FORWARD).get("range", "")


def test_points_bend_the_shape_for_a_moment_and_the_scale_for_good(stream, rgb, estimator):
    raw = estimator.estimate(rgb, CAMERA)
    true_m = raw.fine * np.linspace(1.5, 2.5, 256, dtype=np.float32)
    xyz_m = (rays(raw.camera) * true_m)[:, 5::16, 5::16].reshape(3, -1).T
    stream.sensors.sparse_points.add(cloud(xyz_m, "base_link"), at(0))
    assert step(stream, rgb, at(0), Rigging()).scale.source == "network"
    assert "'base_link', not the camera's 'optical'" in stream.troubles(Rigging())["sparse_points"]
    stream.sensors.sparse_points.add(cloud(xyz_m), at(0.1))
    for time_s in (0.1, 0.3):
        assert relative_difference(step(stream, rgb, at(time_s), Rigging()).fine, true_m) < 0.01
    np.testing.assert_allclose(step(stream, rgb, at(1.5), Rigging()).fine, 2 * raw.fine, rtol=0.05)


def test_flicker_is_halved_and_a_new_obstacle_shows_at_once(stream, rgb, estimator):
    rng = np.random.default_rng(0)
    frames = [cv2.add(rgb, rng.normal(0, 9, rgb.shape), dtype=cv2.CV_8U) for _ in range(12)]
    raw = [estimator.estimate(frame).fine for frame in frames]
    steady = [step(stream, frame, at(index / 30)).fine for index, frame in enumerate(frames)]
    surface = np.isfinite(raw).all(axis=0)
    flickers = [np.abs(np.diff(np.log(np.array(each)[:, surface]), axis=0)).mean() for each in (steady, raw)]
    assert flickers[0] < flickers[1] / 2
    blocked = frames[-1].copy()
    blocked[20:200, 250:400] = cv2.resize(rgb[-60:, :50], (150, 180))
    before, true, shown = (
        np.median(each[25:60, 115:145])
        for each in (raw[-1], estimator.estimate(blocked).fine, step(stream, blocked, at(0.4)).fine)
    )
    assert true < 0.8 * before
    assert shown == pytest.approx(true, rel=0.02)
    assert np.isnan(step(stream, rgb * 0, at(0.43)).fine).all()


def test_the_masked_gripper_is_unknown_and_does_not_hide_silt(estimator, rgb, tmp_path):
    drawn = np.full((180, 320, 3), 255, np.uint8)
    drawn[110:, 100:220] = 0
    write_rgb(tmp_path / "mask.png", drawn)
    mask = Mask(tmp_path / "mask.png")
    depth_m = estimator.estimate(rgb, mask=mask).fine_at_input_size()
    assert np.isnan(depth_m[220:, 200:440]).all()
    assert (depth_m[:200] > 0).all()
    silt = np.full_like(rgb, 120)
    silt[220:, 200:440] = rgb[220:, 200:440]
    assert (estimator.estimate(silt).blindness, estimator.estimate(silt, mask=mask).blindness) == (None, "featureless")
    with pytest.raises(InputError, match="another shape"):
        estimator.estimate(rgb[:, :400], mask=mask)
    write_rgb(tmp_path / "inverted.png", 255 - drawn)
    with pytest.raises(InputError, match="own parts black"):
        Mask(tmp_path / "inverted.png")
