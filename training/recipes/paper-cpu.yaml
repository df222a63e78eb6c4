about: Framework 1 at a size that a CPU trains
extends: paper
machine: {accelerator: auto, workers: 0}
data:
  scenes: {rendered: 800, rendered_share: 0.5}
  size: [96, 64]
  patch: [96, 64]
generator: {channels: 16, blocks: 2, width: 256, height: 192}
depth: {width: 96, height: 64}
discriminator_channels: 16
features:
  network: resnet18.a1_in1k
  layers: [act1, layer1, layer2]
rates: {translator: 1.0e-3, depth: 2.0e-3, discriminators: 1.0e-3, decay_share: 0.5}
loop: {steps: 2500, batch_size: 4, checkpoint_every: 250, picture_every: 250}
