import cv2
import numpy as np
import onnx
import onnxruntime
import pytest

from uw_depth_ros.backends.half_precision import to_half_precision
from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.verified_engine import MAX_WORST_DIFFERENCE, difference
from uw_depth_ros.core.image_files import list_images, read_rgb

from samples import SHIPPED_MODELS


def run_in_true_fp16(graph, frames):
    """Given a whole fp16 graph, ONNX Runtime's CPU quietly keeps fp32 between nodes, which hides
    rounding and overflow. Given one node at a time, it must store every result in fp16.
    """
    model = onnx.load_from_string(graph)
    onnx.checker.check_model(model)
    weights = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    states = [weights | frame for frame in frames]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    for node in model.graph.node:
        names = set(filter(None, node.input))
        kinds = {name: onnx.helper.np_dtype_to_tensor_dtype(states[0][name].dtype) for name in names}
        inputs = [onnx.helper.make_tensor_value_info(name, kinds[name], states[0][name].shape) for name in names]
        single = onnx.helper.make_graph([node], "one", inputs, [onnx.ValueInfoProto(name=name) for name in node.output])
        single = onnx.helper.make_model(single, opset_imports=model.opset_import, ir_version=model.ir_version)
        session = onnxruntime.InferenceSession(single.SerializeToString(), options)
        for state in states:
            results = session.run(None, {name: state[name] for name in names})
            assert all(np.isfinite(result).all() for result in results), f"{node.name} overflows"
            state.update(zip(node.output, results, strict=True))
        if node.op_type == "Conv":
            assert results[0].dtype == np.float16
    return [{output.name: state[output.name] for output in model.graph.output} for state in states]


def differences(model, pictures):
    cpu = OnnxRuntimeBackend(model)
    probe = probe_inputs(cpu.model.input_shapes)
    frames = [probe] + [probe | {"image": cv2.resize(rgb, cpu.model.size)[None]} for rgb in pictures]
    halves = run_in_true_fp16(to_half_precision(cpu.model.graph), frames)
    return [difference(half, cpu.run(frame)) for half, frame in zip(halves, frames, strict=True)]


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_fp16_stays_within_a_percent_on_real_frames(model, data):
    found = differences(model, [read_rgb(list_images(site)[0]) for site in sorted((data / "eval").iterdir())])
    median, worst = np.max(found, axis=0)
    print(f"{model}: median {median:.3%}, worst pixel {worst:.2%}")
    assert 0 < worst < MAX_WORST_DIFFERENCE
    assert median < 0.01


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_black_and_white_frames_overflow_nowhere(model):
    assert np.isfinite(differences(model, [np.full((8, 8, 3), level, np.uint8) for level in (0, 255)])).all()
