import numpy as np
import pytest

from uw_depth_ros import Camera
from uw_depth_ros.core.metrics import score
from uw_depth_ros.core.scale import Declined
from uw_depth_ros.core.sparse_file import read_sparse
from uw_depth_ros.errors import InputError


def odometry(true_m, count, rng):
    rows, columns = np.nonzero(true_m < 8)
    chosen = rng.choice(len(rows), count)
    depths_m = true_m[rows, columns][chosen] * rng.normal(1, 0.05, count)
    depths_m[: count // 10] *= 3 ** rng.uniform(-1, 1, count // 10)
    return np.column_stack([columns[chosen], rows[chosen], depths_m])


@pytest.mark.parametrize(("count", "most"), [(3, 0.2), (20, 0.08), (200, 0.045), (20_000, 0.04)])
def test_noisy_points_with_outliers_give_true_metres(estimator, rendered, count, most):
    rgb, true_m = rendered[0][0], rendered[0][1] * 0.3
    points = odometry(rendered[0][1], count, np.random.default_rng(0)) * (1, 1, 0.3)
    depth = estimator.estimate(rgb).fitted_to(points)
    assert score(depth.fine_at_input_size(), np.where(true_m < 2.4, true_m, np.nan), True).abs_rel_unscaled < most
    assert depth.scale.source == "sparse_points"


def test_one_wild_point_in_four_is_outvoted(estimator, rgb):
    depth = estimator.estimate(rgb, Camera(640, 360, 420, 420, 320, 180, (-0.25, 0.05, 0, 0)))
    depth_m = depth.fine_at_input_size()
    points = np.array([(u, v, depth_m[v, u] * 2) for u, v in ((20, 340), (600, 330), (320, 120), (300, 250))])
    points[3, 2] *= 3
    np.testing.assert_allclose(depth.fitted_to(points).fine, 2 * depth.fine, rtol=0.05)
    with pytest.raises(Declined, match="only 2 points"):
        depth.fitted_to(points[:2])


@pytest.mark.parametrize(
    "text",
    [
        "u,v,depth_m\n10,20.5,1.25\n30,40,2\n",
        "\ufeffu;v;depth_m\r\n10;20,5;1,25\r\n30;40;2\r\n;;\r\n",
        'sep=,\n"U", "V", "depth_m"\n10, "20,5", 1.25\n\n30, 40, 2',
        "id\tdepth_m\tv\tu\n1\t1.25\t20.5\t10\n2\t2\t40\t30\n3\t\t5\t5\n",
        "# u v depth_m\n10  20.5 1.25e0\n# lost\n30 40 2 \n1 1 nan\n2 2 -1\n",
        "U,V,Depth (m)\n10,20.5,1.25\n5,5,N/A\n30,40,2\n",
    ],
)
def test_a_sparse_file_as_people_save_it_reads_the_same(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_sparse(tmp_path / "a.csv", (64, 48)).tolist() == [[10, 20.5, 1.25], [30, 40, 2]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "heading line must name"),
        (b"10,20,1.5\n", "heading line must name"),
        (b"u,v,depth (mm)\n10,20,150\n", "heading line must name"),
        (b"u,v,depth_m\n10,20,1,5\n", "line 2 has 4 values"),
        (b"u,v,depth_m\n1,2,3\n10,20,far\n", "line 3 holds something"),
        (b"u,v,depth_m\n100,200,1\n", "outside the 64x48 picture"),
        (b"u,v,depth_m\n0.1,0.2,1\n0.5,0.9,1\n", "must be in pixels"),
        (b"u,v,depth_m\n10,20,1500\n", "must be in metres"),
        ("u,v,depth_m\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_ambiguous_sparse_file_is_refused_by_name(tmp_path, data, cause):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        read_sparse(tmp_path / "a.csv", (64, 48))
