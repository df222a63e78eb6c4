# The defaults of depth_node. Copy this file, edit it, and pass it as params_file:=PATH.
# docs/parameters.md describes each parameter.
/**:
  ros__parameters:
    # The model and the outputs
    model: flight
    backend: auto
    precision: fp16
    threads: 1
    image_transport: raw
    frame_id: ""
    max_rate_hz: 0.0
    preview_rate_hz: 5.0
    preview_quality: 70
    cloud_stride: 1
    cloud_max_range_m: 0.0

    # The camera and its sensors
    horizontal_fov_deg: 0.0
    flat_port: false
    mask: ""
    temporal_filter: true
    # camera_pitch_deg: 15.0
    tilt_topic: ""
    imu_topic: ""
    camera_x_m: 0.0
    camera_y_m: 0.0
    camera_z_m: 0.0
    range_sensor: none
    range_x_m: 0.0
    range_y_m: 0.0
    range_z_m: 0.0
    range_beam_deg: 0.0

    # Obstacles
    base_frame: base_link
    scan_convention: ros
    scan_half_height_m: 0.3
    scan_max_range_m: 10.0

    # Captures
    dataset_dir: ~/uw_depth_dataset
    variants: 4
    translator: translator
    # extra_translators: [/models/sonar.onnx]
    min_free_mb: 500
    capture_period_s: 0.0
