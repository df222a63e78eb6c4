"""Ways to run a model file. Every backend loads the same ONNX file."""

BACKENDS = ("auto", "onnxruntime")
