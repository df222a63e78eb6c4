about: source=nyu_depth_v2_labeled.mat as an RGB-D folder
job: prepare
format: nyu
