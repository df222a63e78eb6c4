about: Framework 1 without the disentangled representation, table 2 (CUDA)
extends: paper
data: {latent: false}
weights: {info: 0, diversity: 0}
