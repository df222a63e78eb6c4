about: The flight model trained on for one site, from the captures in dataset=DIR (CPU)
job: adapt
start: ${shipped:flight.safetensors}
teacher: ${shipped:teacher.safetensors}
scenes: {rendered: 320, staged: true}
fine_tune: [loop.steps=250, data.scenes.rendered=120]
learning_rate: 6.0e-4
encoder_rate_share: 0.5
capture_share: 0.4
translated_share: 0.35
recoloured_share: 0.33
weights: {metres: 0.3}
loop: {steps: 800, batch_size: 12}
