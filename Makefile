PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode

.PHONY: demo test lint benchmark starter pins

demo: .venv/ready
	$(BIN)/smilereel demo

test: .venv/ready
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: .venv/ready .peer/offline-python
	$(BIN)/python -m benchmarks $(ONLY)

starter: .venv/ready .peer/offline-python
	@test -d "$(SMILEREEL_SHARED_DIR)" || { echo "Set SMILEREEL_SHARED_DIR to the labelled data."; exit 1; }
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install --quiet -c constraints.txt -e ".[starter]"
	mkdir -p build/starter
	ln -sfn "$(abspath $(SMILEREEL_SHARED_DIR))" build/starter/shared
	ln -sfn "$(CURDIR)/src/smilereel" build/starter/code
	cp src/smilereel/pretraining/dvc.yaml build/starter/
	echo __pycache__ > build/starter/.dvcignore
	cd build/starter && { test -d .dvc || dvc init --quiet --no-scm; } && dvc repro
	cp $(addprefix build/starter/,landmarks.npz starter.npz paper.npz) src/smilereel/weights/

pins: .venv/ready
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --extra s3 --extra timeline --universal \
		--upgrade --no-header --no-annotate --output-file constraints.txt

.venv/ready: pyproject.toml constraints.txt .python-version
	$(BIN)/python -V 2>/dev/null | grep -qF " $$(cat .python-version)." || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) --python $(BIN)/python --constraint constraints.txt --editable ".[dev]"
	mkdir -p data/labels data/videos
	touch $@

# The tests read timelines back with OpenTimelineIO, which takes some minutes to compile.
.venv/timeline: .venv/ready
	$(INSTALL) --python $(BIN)/python --constraint constraints.txt --editable ".[timeline]"
	touch $@

# MediaPipe brings its own OpenCV, and reports usage, so it runs apart and with no network.
.peer/offline-python: | .venv/ready
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .peer
	$(INSTALL) --python .peer mediapipe av pyarrow
	printf '#!/bin/sh\nexec unshare --net --map-root-user "$$(dirname "$$0")/bin/python" "$$@"\n' > $@
	chmod +x $@
