# The defaults of depth_node. Copy this file, edit it, and pass it as params_file:=PATH.
# docs/node.md describes each parameter.
/**:
  ros__parameters:
    model: flight
    backend: auto
    precision: fp16
    threads: 1
    image_transport: raw
    horizontal_fov_deg: 0.0
    frame_id: ""
    max_rate_hz: 0.0
    preview_rate_hz: 5.0
    preview_quality: 70
