format: 1
time: '2027-01-04T15:44:10+00:00'
frame: map
start: [1.2, 3.2, 0.0]
goals:
- [3.0, 5.0, 0.0]
tolerance: 0.0
code: NO_VALID_PATH
cause: NARROW_GAP
place: [4.1000000000000005, 4.025]
message: the widest way there narrows to 1.00 m at (4.10, 4.03); the robot needs 1.04
  m. Clear that gap, or check the robot's size and padding
