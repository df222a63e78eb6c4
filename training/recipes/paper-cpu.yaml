about: Framework 1 at a size that a CPU trains
extends: paper
machine: {accelerator: auto, workers: 0}
data:
  scenes: {rendered: 800, rendered_share: 0.65}
  size: [96, 64]
  patch: [96, 64]
generator: {channels: 16, blocks: 2, width: 256, height: 192}
depth: {width: 96, height: 64}
discriminator_channels: 16
features:
  network: resnet18.a1_in1k
  layers: [act1, layer1, layer2]
# At 1, this network's features outweigh the discriminator, and the pictures stay in air.
weights: {feature: 0.25}
rates: {translator: 1.0e-3, depth: 2.0e-3, discriminators: 1.0e-3, decay_share: 0.5}
loop: {steps: 2500, batch_size: 4, checkpoint_every: 250, picture_every: 250}
