"""The topside's side: rviz on the topics of a depth node that runs elsewhere."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

RVIZ_CONFIG = Path(__file__).parent.parent / "config" / "depth.rviz"


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="The depth node's namespace."),
            DeclareLaunchArgument("use_sim_time", default_value="", description="Follow /clock."),
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    namespace = LaunchConfiguration("namespace").perform(context)
    # Under an including file's pushed namespace too, this is the name that view_frame_node gives its frame.
    parts = ("" if namespace.startswith("/") else context.launch_configurations.get("ros_namespace", ""), namespace)
    view_frame = "/".join([*(part.strip("/") for part in parts if part.strip("/")), "uw_depth_view"])
    simulated = LaunchConfiguration("use_sim_time").perform(context).lower() == "true"
    return [
        Node(package="uw_depth_ros", executable="view_frame_node", namespace=namespace, output="screen"),
        Node(
            package="rviz2",
            executable="rviz2",
            namespace=namespace,
            arguments=["--display-config", str(RVIZ_CONFIG), "--fixed-frame", view_frame],
            parameters=[{"use_sim_time": simulated}],
        ),
    ]
