<!-- Nav2's navigator with astar_planner's paths: replan once a second, and recover on failure. -->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <RecoveryNode name="TryAgain" number_of_retries="6">
      <PipelineSequence name="PlanAndFollow">
        <RateController hz="1.0">
          <ComputePathToPose goal="{goal}" path="{path}"
                             server_name="astar_planner/compute_path_to_pose"/>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"/>
      </PipelineSequence>
      <ReactiveFallback name="Recover">
        <GoalUpdated/>
        <RoundRobin name="Remedies">
          <Sequence name="ForgetObstacles">
            <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          </Sequence>
          <Wait wait_duration="3"/>
          <BackUp backup_dist="0.2" backup_speed="0.1"/>
        </RoundRobin>
      </ReactiveFallback>
    </RecoveryNode>
  </BehaviorTree>
</root>
