cmake_minimum_required(VERSION 3.20)
project(nav2_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(nav_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/ComputePathThroughPoses.action
  action/ComputePathToPose.action
  msg/Costmap.msg
  msg/CostmapMetaData.msg
  srv/GetCostmap.srv
  srv/IsPathValid.srv
  DEPENDENCIES builtin_interfaces geometry_msgs nav_msgs
)
ament_package()
