"""Ways to run a model file. Every backend loads the same ONNX file."""

import os

# ONNX Runtime reads this when it is imported. A vehicle's software sends nothing anywhere.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

BACKENDS = ("auto", "onnxruntime", "tensorrt")
PRECISIONS = ("fp16", "fp32")
