# `make demo` and `make test` each set up .venv from a fresh clone.
# A sourced ROS distribution needs its own Python. Otherwise that of .python-version is preferred.
PYTHON ?= $(if $(ROS_DISTRO),python3,$(or $(shell command -v python$(file < .python-version)),python3))
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test test-nodes test-rest lint

install: $(INSTALLED)

# With a ROS distribution sourced, its rclpy is used, and that needs the system's Python packages.
$(INSTALLED): pyproject.toml setup.py CMakeLists.txt package.xml $(wildcard cmake/*.* requirements/* msg/* srv/* launch/*.py config/*)
	test -d .venv || $(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	$(BIN)/python -m pip install --upgrade pip
	$(BIN)/python -m pip install --editable '.[training,evaluation,thor,dev]'
	@# ai2thor brings the desktop OpenCV, which overwrites the headless one and needs libGL.
	$(BIN)/python -m pip install --force-reinstall --no-deps $$($(BIN)/python -m pip freeze | grep '^opencv-python-headless==')
	touch $@

demo: $(INSTALLED)
	$(BIN)/refer3d demo

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Two halves of about equal length, side by side. Those that use DDS are all in the first.
NODE_TESTS := test/ros test/thor test/cli/test_cases.py test/cli/test_commands.py

test: lint
	$(MAKE) --jobs 2 --keep-going --output-sync test-nodes test-rest

test-nodes:
	OMP_WAIT_POLICY=passive $(BIN)/pytest $(NODE_TESTS)

test-rest:
	OMP_NUM_THREADS=1 $(BIN)/pytest $(addprefix --ignore ,$(NODE_TESTS))
