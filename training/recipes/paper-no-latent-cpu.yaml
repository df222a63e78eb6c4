about: Framework 1 without the disentangled representation, table 2 (CPU)
extends: paper-cpu
data: {latent: false}
weights: {info: 0, diversity: 0}
