about: The flight model's second stage, with more real pictures and with tiled tanks
extends: flight-cpu
start: ${shipped:flight.safetensors}
seed: 1
photo_share: 0.6
scenes: {rendered_share: 0.6, tank_share: 0.15}
learning_rate: 8.0e-4
loop: {steps: 2000}
