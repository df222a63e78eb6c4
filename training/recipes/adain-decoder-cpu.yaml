about: The shipped AdaIN decoder, for ResNet-18's first stage (CPU)
extends: adain-decoder
machine: {accelerator: auto, workers: 0}
decoder:
  network:
    encoder: {network: resnet18.a1_in1k, layers: [act1, layer1]}
    widths: [48, 24]
    repeats: [2, 1]
  crop_px: 64
  style_weight: 2.0
  learning_rate: 2.0e-3
  loop: {steps: 3000, checkpoint_every: 500, picture_every: 500}
