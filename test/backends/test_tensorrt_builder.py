"""The real builder, on TensorRT-RTX, which needs no GPU."""

import onnx
import pytest

from uw_depth_ros.backends.model_file import find_model
from uw_depth_ros.backends.tensorrt_builder import build_plan
from uw_depth_ros.backends.tensorrt_library import TensorRt
from uw_depth_ros.cli.main import main
from uw_depth_ros.errors import GpuError

from samples import SHIPPED_MODELS

rtx = pytest.importorskip("tensorrt_rtx")


@pytest.fixture(scope="module")
def tensorrt():
    return TensorRt(rtx)


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_every_shipped_model_builds_and_fp16_shrinks_the_plan(tensorrt, tmp_path, model):
    graph = find_model(model).read_bytes()
    half, full = (build_plan(tensorrt, graph, precision, tmp_path / "timing") for precision in ("fp16", "fp32"))
    assert len(graph) / 2 < len(half) < len(full)


def test_the_parsers_errors_are_reported(tensorrt, tmp_path):
    model = onnx.load(find_model("flight"))
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Periscope"
    with pytest.raises(GpuError, match=r"cannot parse the model: .*Periscope"):
        build_plan(tensorrt, model.SerializeToString(), "fp32", tmp_path / "timing")


def test_the_command_fills_the_cache_and_writes_the_bare_plan(tmp_path, engine_cache, capsys):
    for builds in (True, False):
        assert main(["build-engine", "--out", str(tmp_path / "a.engine")]) == 0
        assert ("building" in capsys.readouterr().out) == builds
    (entry,) = engine_cache.glob("*.fp16.engine")
    assert entry.read_bytes().partition(b"\n")[2] == (tmp_path / "a.engine").read_bytes()


def test_the_command_never_writes_over_a_model(tmp_path):
    (tmp_path / "mine.onnx").write_bytes(b"weeks of training")
    assert main(["build-engine", "--out", str(tmp_path / "mine.onnx")]) == 1
    assert (tmp_path / "mine.onnx").read_bytes() == b"weeks of training"
