about: The shipped translator, framework 1's synthesis half alone on larger pictures (CPU)
extends: paper-cpu
learn_depth: false
data:
  scenes: {rendered: 400, rendered_share: 0.4}
  submerged_share: 0.4
  size: [160, 120]
  patch: [128, 96]
# At the paper's diversity weight, the ends of z leave the colours that water has.
weights: {feature: 0.2, info: 0.2, diversity: 0.01}
loop: {steps: 3500}
