"""Metadata lives here, because a [project] table in pyproject.toml breaks colcon's ament_python build."""

from glob import glob
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "uw_depth_ros"
MANIFEST = ElementTree.parse("package.xml")


def requirements(name: str) -> list[str]:
    with open(f"requirements/{name}.txt", encoding="utf-8") as lines:
        return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*", "training", "training.*"]),
    package_data={
        NAME: ["py.typed", "models/*.onnx", "models/*.md", "ros/profiles/*.xml"],
        "training": ["recipes/*.yaml", "weights/*.safetensors"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*") + glob(f"{NAME}/ros/profiles/*.xml")),
    ],
    install_requires=requirements("system") + requirements("vehicle"),
    extras_require={extra: requirements(extra) for extra in ("ros", "training", "tensorrt", "dev")},
    entry_points={
        "console_scripts": [
            f"depth_node = {NAME}.ros.depth_node:main",
            f"replay_node = {NAME}.ros.replay_node:main",
            f"dvl_range_node = {NAME}.ros.dvl_range_node:main",
            f"view_frame_node = {NAME}.ros.view_frame_node:main",
            f"uw-depth = {NAME}.cli.main:main",
            "uw-train = training.cli:main",
        ]
    },
)
