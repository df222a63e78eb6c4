about: The teacher, a DINOv2 Large whose last blocks learn too (CUDA)
job: teacher
machine: {accelerator: cuda, workers: 12}
network:
  backbone: facebook/dinov2-large
  layers: [12, 18, 21, 24]
  tuned_blocks: 6
  width: 448
  height: 336
  channels: 192
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 2400
  rendered_share: 0.55
  tank_share: 0.04
  staged: true
learning_rate: 1.5e-3
backbone_rate_share: 0.007
loop: {steps: 2400, batch_size: 24, checkpoint_every: 1200}
