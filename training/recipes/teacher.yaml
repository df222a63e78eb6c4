about: The teacher's depth head, on a frozen DINOv2 Small
job: teacher
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 1280
  rendered_share: 0.45
samples: 5000
learning_rate: 2.0e-3
loop: {steps: 2500, batch_size: 16}
