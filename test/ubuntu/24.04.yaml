# The versions in Ubuntu 24.04's archive, which has no numba, and Jazzy's rclpy from wheels.
channels: [conda-forge]
dependencies:
  - python=3.12.3
  - pip=24.0
  - setuptools=68.1.2
  - pip:
      - colcon-common-extensions
      - coverage==7.4.4
      - matplotlib==3.7.3  # Ubuntu's 3.6.3 has no build for this Python
      - numpy==1.26.4
      - Pillow==10.2.0
      - pyparsing==3.1.1
      - pytest==7.4.4
      - PyYAML==6.0.1
      - scipy==1.11.4
      - shapely==2.0.3
      - ros-rclpy[fastrtps]==7.1.6
      - ros-diagnostic-msgs==5.3.6
      - ros-geometry-msgs==5.3.6
      - ros-nav-msgs==5.3.6
      - ros-visualization-msgs==5.3.6
