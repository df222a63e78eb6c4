"""The vehicle's side: depth_node, and if asked, a recording in place of the camera, and rviz."""

import os
from dataclasses import fields
from pathlib import Path

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from uw_depth_ros.ros.dds import dds_defaults
from uw_depth_ros.ros.depth_settings import DepthSettings

SHARE = Path(__file__).parent.parent
ARGUMENTS = {
    "image_topic": ("/camera/image_raw", "The camera's image topic."),
    "camera_info_topic": ("", "Its CameraInfo topic, if that is not beside the image topic."),
    "range_topic": ("", "The sensor_msgs/Range topic, read if range_sensor is forward or down."),
    "sparse_points_topic": ("", "A PointCloud2 topic in the camera's optical frame."),
    "namespace": ("", "One for each camera."),
    "params_file": (str(SHARE / "config" / "depth.yaml"), "Parameters. A launch argument overrides the file."),
    "use_sim_time": ("", "Follow /clock."),
    "replay": ("", "A video, folder or bag to play in a loop, as the camera."),
    "replay_topic": ("", "The image topic to play, for a bag with several."),
    "rviz": ("false", "Also open rviz."),
    **{each.name: ("", each.metadata["rule"].help) for each in fields(DepthSettings)},
}


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=value, description=text)
                for name, (value, text) in ARGUMENTS.items()
            ),
            OpaqueFunction(function=_nodes),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(str(SHARE / "launch" / "viewer.launch.py")),
                condition=IfCondition(LaunchConfiguration("rviz")),
            ),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():  # launch_ros would only warn, and fly on the defaults
        raise FileNotFoundError(f"params_file {params_file}: no such file")
    inputs = ("image", "camera_info", "range", "sparse_points")
    remappings = [(name, given[f"{name}_topic"]) for name in inputs if given[f"{name}_topic"]]

    def node(executable: str, name: str, parameters: list) -> Node:
        return Node(
            package="uw_depth_ros",
            executable=executable,
            name=name,
            namespace=given["namespace"],
            parameters=parameters,
            remappings=remappings,
            additional_env=dds_defaults(os.environ),
            output="screen",
            on_exit=_stop_all,
        )

    kinds = {each.name: type(each.default) for each in fields(DepthSettings)} | {"use_sim_time": bool}
    overrides = {name: _value(given[name], kind) for name, kind in kinds.items() if given[name]}
    nodes = [node("depth_node", "uw_depth", [params_file, overrides])]
    if given["replay"]:
        nodes.append(
            node("replay_node", "replay", [{"path": _text(given["replay"]), "topic": _text(given["replay_topic"])}])
        )
    return nodes


def _value(typed: str, kind: type) -> object:
    if kind is str or (kind is tuple and not typed.startswith("[")):
        return _text(typed)
    value = yaml.safe_load(typed)
    return _text("") if value == [] else value  # ROS cannot tell an empty list's type


def _text(value: str) -> ParameterValue:
    """Keeps a path such as `2024` or `a: b` from being read as YAML."""
    return ParameterValue(value, value_type=str)


def _stop_all(event: ProcessExited, context: LaunchContext) -> list[Action]:
    if context.is_shutdown:
        return []
    if event.returncode:  # only an exception makes `ros2 launch` itself fail, which a supervisor needs to see
        raise RuntimeError(f"{event.process_name} exited with status {event.returncode}")
    return [Shutdown()]
