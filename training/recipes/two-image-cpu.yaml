about: Framework 2 at a size that a CPU trains, from source=PICTURE and target=PICTURE
extends: two-image
machine: {accelerator: auto, precision: 32-true}  # bf16 is slower on networks this narrow
pyramid: {channels: [16, 16, 16, 16, 16, 16]}
decoder_weights: ${shipped:adain.safetensors}
weights: {cycle: 10.0, identity: 5.0, colour: 6.0, outline: 3.0}
schedule: {learning_rate: 2.0e-3, drop_share: 0.8, discriminator_turns: 1, generator_turns: 1, finer_share: 0.5}
loop: {steps: 320, checkpoint_every: 50, picture_every: 100}
