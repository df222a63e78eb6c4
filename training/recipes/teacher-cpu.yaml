about: The shipped teacher, a depth head on a frozen DINOv2 Base
job: teacher
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 1320
  rendered_share: 0.55
  staged: true
samples: 3600
learning_rate: 2.0e-3
loop: {steps: 2000, batch_size: 16}
