about: Framework 1 with the paper's settings (CUDA)
job: synthesis
machine: {accelerator: cuda, workers: 6}
data:
  scenes:
    rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd/nyu_v2"]
    held_out: 49
    rendered: 0
  photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
  size: [256, 256]
  patch: [128, 128]
generator: {channels: 64, blocks: 6, width: 256, height: 256}
depth: {stem: 32, scales: 5, layers: 5, growth: 8, width: 256, height: 256}
discriminator_channels: 64
features:
  network: vgg19.tv_in1k
  layers: [features.1, features.6, features.11, features.20, features.29]
weights: {water_class: 1, feature: 1, info: 0.1, diversity: 0.1, reconstruction: 1, depth: 50}
rates: {translator: 5.0e-5, depth: 5.0e-5, discriminators: 2.0e-4, decay_share: 0}
loop: {steps: 80000, batch_size: 10, checkpoint_every: 1000, picture_every: 1000}
