"""The metadata is here because colcon cannot read it from pyproject.toml."""

from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

NAME = "astar_planner"
# `colcon build --symlink-install` runs this file through a link in another folder.
README = Path(__file__).resolve().with_name("README.md")

setup(
    name=NAME,
    version="0.2.0",
    description="Clear, optimal paths on occupancy grids, for ROS 2",
    long_description=README.read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "ros/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*")),
    ],
    # colcon's scripts can enforce these, so no lower bound may be above Ubuntu 22.04's version.
    install_requires=[
        "matplotlib",
        "numba>=0.55.1,<0.69",
        "numpy",
        "Pillow",
        "PyYAML",
        "scipy",
        "shapely",
    ],
    extras_require={
        "ros": [
            "ros-rclpy[fastrtps]",
            "ros-diagnostic-msgs",
            "ros-geometry-msgs",
            "ros-nav-msgs",
            "ros-visualization-msgs",
        ],
        "test": ["hypothesis", "networkx", "pytest"],
        "interfaces": [
            "catkin-pkg",
            "cmake<4",
            "ros-kilted-ament-cmake",
            "ros-kilted-ament-cmake-include-directories",
            "ros-kilted-ament-cmake-ros",
            "ros-kilted-ament-cmake-ros-core",
            "ros-kilted-ament-package",
            "ros-kilted-rosidl-core-generators",
            "ros-kilted-rosidl-default-generators",
        ],
        "lint": ["import-linter", "mypy", "ruff", "types-PyYAML"],
        "benchmark": [
            "networkx",
            "ompl>=2",
            "opencv-python-headless",
            "pandana",
            "pyastar2d",
            "pytest",
            "tcod",
            "w9-pathfinding",
        ],
    },
    entry_points={
        "console_scripts": [
            f"astar_planner = {NAME}.cli.main:main",
            f"planner_node = {NAME}.ros.main:planner_node",
            f"planner_server = {NAME}.ros.main:planner_server",
            f"simulator_node = {NAME}.simulation.main:simulator_node",
        ]
    },
    zip_safe=False,
)
