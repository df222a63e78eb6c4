import json

import numpy as np
import pytest

from uw_depth_ros.cli.main import main
from uw_depth_ros.core.image_files import write_depth, write_rgb


@pytest.fixture
def site(tmp_path, rgb):
    """Its truth is twice the ramp."""
    write_rgb(tmp_path / "a.jpg", rgb)
    write_depth(tmp_path / "a.depth.png", np.linspace(8, 2, 360)[:, None].repeat(640, axis=1))
    return tmp_path


def test_the_model_is_scored_beside_the_ramp(site, capsys):
    assert main(["evaluate", str(site), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["sites"][site.name]
    assert (scores["ramp"]["abs_rel"], scores["ramp"]["abs_rel_unscaled"]) == pytest.approx((0, 0.5), abs=1e-3)
    assert scores["model"]["abs_rel"] > 0.02


def test_a_site_without_true_scale_has_no_unscaled_error(site, capsys):
    (site / "site.json").write_text('{"metric": false}', encoding="utf-8-sig")
    assert main(["evaluate", str(site)]) == 0
    ramp = next(line for line in capsys.readouterr().out.splitlines() if "ramp" in line)
    assert [cell.strip() for cell in ramp.split("|")[3:8]] == ["1.000", "0.000", "0.000", "-", "1.000"]


def test_a_missing_depth_file_is_named(site, capsys):
    (site / "a.depth.png").unlink()
    assert main(["evaluate", str(site)]) == 1
    assert "a.depth.png" in capsys.readouterr().err


def test_the_benchmark_times_every_size(capsys):
    assert main(["benchmark", "--seconds", "0.1"]) == 0
    rows = [line.split("|") for line in capsys.readouterr().out.splitlines() if "estimate" in line]
    assert len(rows) == 5
    assert all(0 < float(row[2]) <= float(row[3]) for row in rows)
