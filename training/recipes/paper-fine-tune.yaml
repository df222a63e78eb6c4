about: The run in start=DIR, trained on with the unlabelled pictures in data.target=PATH (CUDA)
extends: paper
start: ???
data: {target: "???"}
loop: {steps: 10000}
