"""The real node, with the stand-in for CUDA."""

import signal

from diagnostic_msgs.msg import DiagnosticStatus
from std_srvs.srv import Trigger

from rig import frame
from samples import wait_for


def test_each_step_to_the_gpu_and_back_shows_in_the_log_and_diagnostics(stand_in, rig, rgb):
    (stand_in / "slow_build").touch()
    rig = rig({"backend": "auto"})
    rig.ask(frame(rgb), "fine/image")
    assert rig.status(lambda status: "building" in status["backend_detail"])["backend"] == "onnxruntime"
    (stand_in / "slow_build").unlink()
    rig.status(lambda status: status["backend"] == "tensorrt", frame(rgb))
    (stand_in / "gpu_lost").touch()
    status = rig.status(lambda status: "the GPU failed" in status["message"], frame(rgb))
    assert (status["backend"], status["level"]) == ("onnxruntime", DiagnosticStatus.WARN)
    rig.ask(frame(rgb), "fine/image")
    assert rig.node.stop() == 0
    steps = [rig.node.log.index(step) for step in ("building", "checking", "switched to the GPU", "the GPU failed")]
    assert steps == sorted(steps)


def test_backend_tensorrt_exits_when_the_gpu_fails(stand_in, rig, graph, rgb):
    rig = rig({"backend": "tensorrt"})
    rig.ask(frame(rgb), "fine/image")
    (stand_in / "gpu_lost").touch()
    assert graph.spin_until(lambda: rig.send(frame(rgb)) or rig.node.process.poll() == 1)
    assert rig.node.log.endswith("depth_node: CUDA failed: unspecified launch failure\n")


def test_captures_and_a_new_model_run_on_the_gpu_backend(stand_in, rig, rgb, tmp_path):
    rig = rig({"backend": "tensorrt", "dataset_dir": str(tmp_path), "variants": 1})
    rig.ask(frame(rgb), "fine/image")
    assert rig.call(Trigger, "augment").success
    (stand_in / "slow_build").touch()
    assert rig.set("model", "paper").successful
    assert rig.ask(frame(rgb), "fine/image")[0].width == 96
    (stand_in / "slow_build").unlink()
    rig.status(lambda status: (status["backend"], status["model"]) == ("tensorrt", "paper.onnx"), frame(rgb))


def test_a_signal_does_not_wait_for_a_build(stand_in, graph):
    (stand_in / "slow_build").touch()
    node = graph.start("depth_node", {"backend": "tensorrt"})
    wait_for((stand_in / "builds").exists)
    assert node.stop(signal.SIGTERM) == 0
    assert "Traceback" not in node.log
