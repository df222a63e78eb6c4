about: The flight model, distilled from the teacher and exported
job: distil
teacher: ${shipped:teacher.safetensors}
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
photo_share: 0.6
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 1600
  rendered_share: 0.65
learning_rate: 1.5e-3
encoder_rate_share: 0.2
loop: {steps: 4500, batch_size: 16}
