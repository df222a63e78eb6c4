about: The flight model, distilled from teacher=FILE and exported (CUDA)
job: distil
machine: {accelerator: cuda, workers: 14}
teacher: ???
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
photo_share: 0.58
rolled_share: 0.35
cut_outs: 1200
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 7200
  rendered_share: 0.72
  tank_share: 0.08
  staged: true
# The rendered scenes' median. The teacher puts real photos at 3.1 m, and too far is the side that wrecks a vehicle.
typical_m: 2.0
learning_rate: 2.5e-3
encoder_rate_share: 0.2
loop: {steps: 8000, batch_size: 96, checkpoint_every: 2000, picture_every: 2000, log_every: 100}
