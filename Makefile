# `make demo` and `make test` each set up .venv from a fresh clone.
# A sourced ROS distribution needs its own Python. Otherwise that of .python-version is preferred.
PYTHON ?= $(if $(ROS_DISTRO),python3,$(or $(shell command -v python$(file < .python-version)),python3))
BIN := .venv/bin
INSTALLED := .venv/.installed

EXTRAS := training,evaluation,thor,view,dev

# uv leaves modules to be compiled at their first import, which is quicker as long as the result is kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo lint style types test test-nodes test-training test-commands test-rest

install: export UV_COMPILE_BYTECODE := 1
install: $(INSTALLED)

# With a ROS distribution sourced, its rclpy is used, and that needs the system's Python packages.
$(INSTALLED): pyproject.toml setup.py CMakeLists.txt package.xml $(wildcard cmake/*.* requirements/* msg/* srv/* launch/*.py config/*)
	test -d .venv || $(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	$(BIN)/python -m pip install --upgrade pip uv
	@# uv only saves time, and pip installs whatever it has not. It knows neither the system's packages nor pip's index.
	-test -n "$(ROS_DISTRO)" || $(BIN)/python -m pip config list | grep -qE '\.(index-url|no-index)' \
		|| $(BIN)/uv pip install --python $(BIN)/python --requirements pyproject.toml --extra $(EXTRAS)
	$(BIN)/python -m pip install --editable '.[$(EXTRAS)]'
	@# ai2thor brings the desktop OpenCV, which overwrites the headless one and needs libGL.
	$(BIN)/python -m pip install --force-reinstall --no-deps $$($(BIN)/python -m pip freeze | grep '^opencv-python-headless==')
	touch $@

demo: $(INSTALLED)
	$(BIN)/refer3d demo

lint: style types

style: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: $(INSTALLED)
	$(BIN)/mypy

# Two parts at a time, the longest first. Those that use DDS are all in one, which has first call on the cores.
NODE_TESTS := test/ros test/thor
PYTEST := OMP_NUM_THREADS=1 nice $(BIN)/pytest

test: style
	$(MAKE) --jobs 2 --keep-going --output-sync test-nodes test-training test-commands test-rest types

test-nodes:
	OMP_WAIT_POLICY=passive $(BIN)/pytest $(NODE_TESTS)

test-training:
	$(PYTEST) test/training

test-commands:
	$(PYTEST) test/cli

test-rest:
	$(PYTEST) $(addprefix --ignore ,$(NODE_TESTS) test/training test/cli)
