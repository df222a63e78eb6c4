about: Framework 1 without the coarse-to-fine pipeline, table 2 (CUDA)
extends: paper
depth: {coarse_to_fine: false}
