"""The simulator, and the sandbox in which the demo, tests and benchmarks run the nodes."""
