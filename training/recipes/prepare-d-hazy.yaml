about: D-Hazy's NYU_GT, in source=DIR, as an RGB-D folder
job: prepare
format: d-hazy
