about: The flight model, distilled from the teacher and exported
job: distil
teacher: ${shipped:teacher.safetensors}
photos: ["${oc.env:UW_DEPTH_DATA,data}/underwater"]
photo_share: 0.7
scenes:
  rgbd: ["${oc.env:UW_DEPTH_DATA,data}/rgbd"]
  rendered: 1280
  rendered_share: 0.45
learning_rate: 1.5e-3
loop: {steps: 7000, batch_size: 16}
