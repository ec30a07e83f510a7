<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="astar_planner" is_default_profile="true">
    <times><heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod></times>
  </data_writer>
</profiles>
