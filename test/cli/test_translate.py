import numpy as np
import pytest

from uw_depth_ros.cli.main import main
from uw_depth_ros.core.image_files import read_rgb, write_depth, write_rgb


@pytest.fixture
def translate(tmp_path, monkeypatch, rgb):
    monkeypatch.chdir(tmp_path)
    write_rgb(tmp_path / "a.png", rgb)

    def run(*options):
        assert main(["translate", "a.png", "--out", "out", "--backend", "onnxruntime", *options]) == 0
        return read_rgb(tmp_path / "out/a.png").astype(float)

    return run


def test_water_and_latent_change_the_picture_at_its_own_size(translate, rgb):
    blue, green = translate(), translate("--water", "green")
    assert blue.shape == rgb.shape
    assert (blue - green)[..., 2].mean() > (blue - green)[..., 1].mean() + 20
    assert np.abs(translate("--latent", "-1") - blue).mean() > 3


def test_a_depth_file_is_used_and_its_gaps_are_estimated(translate, tmp_path, estimator, rgb):
    estimated, depth_m = translate(), estimator.estimate(rgb).fine
    write_depth(tmp_path / "a.depth.png", estimator.estimate(rgb).fine_at_input_size()[::-1].copy())
    assert np.abs(translate() - estimated).mean() > 4
    sparse_m = np.full((360, 640), np.nan, np.float32)
    sparse_m[180, 320] = depth_m[96, 128]
    write_depth(tmp_path / "a.depth.png", sparse_m)
    assert np.abs(translate() - estimated).mean() < 1.5


@pytest.mark.usefixtures("translate")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.png", "--out", "."], "a.png is an input"),
        ([".", "--out", "."], "a.png is an input"),
        (["a.png", "--out", "out", "--latent", "nan"], "from -1 to 1"),
        (["a.png", "--out", "out", "--model", "flight"], "not a translator model"),
    ],
)
def test_a_mistake_is_one_line_and_the_original_stays(tmp_path, rgb, capsys, arguments, cause):
    assert main(["translate", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert np.array_equal(read_rgb(tmp_path / "a.png"), rgb)
