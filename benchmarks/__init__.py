"""Speed and memory, beside other planners. Run `make benchmark`."""
