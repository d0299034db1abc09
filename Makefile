PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := logs/demo
OLDEST_TENSORFLOWS := 2.15 2.16

export TF_CPP_MIN_LOG_LEVEL ?= 3

.PHONY: demo test test-all test-slow test-versions lint bench guide

demo: $(VENV)/installed
	rm -rf $(DEMO)
	$(BIN)/compat-callbacks run examples/old_digits.py $(DEMO)/tensorboard
	@printf '\nOpen the logs:   %s\n\n' "$(BIN)/tensorboard --logdir $(DEMO)/tensorboard"
	$(BIN)/compat-callbacks ab examples/old_digits.py --html $(DEMO)/report.html -- $(DEMO)/scratch

test: $(VENV)/installed
	$(BIN)/python -m pytest -n 2 --dist worksteal -m "not slow"

test-all: test test-slow test-versions

test-slow: $(VENV)/installed
	$(BIN)/python -m pytest -n 2 --dist worksteal -m slow

# These releases need Python 3.10 or 3.11.
test-versions: $(OLDEST_TENSORFLOWS:%=.venv-tf%/installed)
	set -e; for version in $(OLDEST_TENSORFLOWS); do \
		.venv-tf$$version/bin/python -m pytest -n 2 --dist worksteal -m versions; \
	done

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

guide: $(VENV)/installed
	$(BIN)/python -m tests.guide.idioms_page

bench: $(VENV)/installed
	set -e; for name in overhead convnet scaling start_up compare_logs; do $(BIN)/python benchmarks/$$name.py; done

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@

.venv-tf%/installed: setup.cfg
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet "tensorflow==$*.*" "tf-keras==$*.*" --editable ".[test]"
	touch $@
