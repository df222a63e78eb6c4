about: Framework 1 without the coarse-to-fine pipeline, table 2 (CPU)
extends: paper-cpu
depth: {coarse_to_fine: false}
