about: A synthetic underwater RGB-D dataset of count=N pairs
job: synthesise
count: 1000
scenes: {rgbd: [], rendered: 256}
