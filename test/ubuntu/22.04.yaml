# The versions in Ubuntu 22.04's archive. Humble has no wheels, so rclpy is Jazzy's.
channels: [conda-forge]
dependencies:
  - python=3.10.12
  - pip
  - pyyaml=5.4.1
  - pip:
      - colcon-common-extensions
      - llvmlite==0.38.0
      - matplotlib==3.5.1
      - numba==0.55.1
      - numpy==1.21.5
      - Pillow==9.0.1
      - pip==22.0.2
      - pyparsing==2.4.7
      - pytest==6.2.5
      - scipy==1.8.0
      - setuptools==59.6.0
      - shapely==1.8.0
      - ros-rclpy[fastrtps]==7.1.6
      - ros-diagnostic-msgs==5.3.6
      - ros-geometry-msgs==5.3.6
      - ros-nav-msgs==5.3.6
      - ros-visualization-msgs==5.3.6
