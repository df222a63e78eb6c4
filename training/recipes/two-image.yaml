about: Framework 2 with the paper's settings, from source=PICTURE and target=PICTURE (CUDA)
job: two-image
machine: {accelerator: cuda}
