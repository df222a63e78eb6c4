about: The flight model at a budget that a CPU has, from the shipped teacher
job: distil
teacher: ${shipped:teacher.safetensors}
mirror_labels: false
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
photo_share: 0.55
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 3000
  rendered_share: 0.8
  tank_share: 0.08
  staged: true
learning_rate: 2.0e-3
encoder_rate_share: 0.25
loop: {steps: 8000, batch_size: 16}
