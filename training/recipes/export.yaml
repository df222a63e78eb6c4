about: A weights file as an ONNX model, checked against torch
job: export
weights: ${shipped:flight.safetensors}
