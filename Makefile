# Each target sets up what it needs in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UBUNTU_SETS ?= .ubuntu

# A sourced ROS installation must not leak into the environment, which has its own rclpy.
unexport PYTHONPATH AMENT_PREFIX_PATH ROS_DISTRO RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test quick test-ubuntu lint benchmark interfaces

demo: $(VENV)/with-ros
	$(BIN)/astar_planner demo

test: $(VENV)/with-test
	@$(MAKE) --no-print-directory interfaces || echo "The tests that need them will be skipped."
	$(BIN)/python -m pytest

quick: $(VENV)/with-test
	$(BIN)/python -m pytest test/unit

# The README's colcon steps, on each Ubuntu release's library versions. It needs micromamba.
test-ubuntu: test-ubuntu-22.04 test-ubuntu-24.04

test-ubuntu-%: $(UBUNTU_SETS)/%/environment.yaml
	$(UBUNTU_SETS)/$*/bin/python -s -m pytest test/ubuntu/check_install.py

# The copy marks a finished set, which is rebuilt when its list changes.
$(UBUNTU_SETS)/%/environment.yaml: test/ubuntu/%.yaml
	PYTHONNOUSERSITE=1 micromamba create --yes --prefix $(abspath $(@D)) --file $<
	cp $< $@

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/with-benchmark interfaces
	$(BIN)/python -m benchmarks $(ARGS)

# map_msgs and nav2_msgs have no wheels. Generating them needs a C++ compiler and Python's headers.
interfaces: $(VENV)/interfaces.built

$(VENV)/interfaces.built: $(shell find test/interfaces -type f -not -name '*.pyc') $(VENV)/with-interfaces
	$(BIN)/python test/interfaces/generate.py
	@touch $@

.SECONDARY:

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: setup.py | $(BIN)/python
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable ".[ros,$*]"
	@touch $@
