about: The decoder that framework 2's vector-level loss needs, mirroring VGG19 (CUDA)
job: adain-decoder
machine: {accelerator: cuda, workers: 4}
photos:
  - ${oc.env:UW_DEPTH_DATA,data}/rgbd
  - ${oc.env:UW_DEPTH_DATA,data}/underwater/suim
decoder:
  loop: {steps: 80000, checkpoint_every: 2000, picture_every: 2000}
