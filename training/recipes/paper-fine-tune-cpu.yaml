about: The run in start=DIR, trained on with the unlabelled pictures in data.target=PATH (CPU)
extends: paper-cpu
start: ???
data: {target: "???"}
rates: {translator: 5.0e-4, depth: 5.0e-4, discriminators: 5.0e-4}
loop: {steps: 400}
