PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := logs/demo

# For `test-versions`: a Python, and the packages that its user has before installing ours.
VERSIONS ?= tf2.15 tf2.19 py3.14
has.tf2.15 := 3.10 "tensorflow==2.15.*"
has.tf2.16 := 3.11 "tensorflow==2.16.*"
has.tf2.19 := 3.12 "tensorflow-cpu==2.19.*" "numpy<2"
has.py3.13 := 3.13
has.py3.14 := 3.14
# The slow ones run only on the oldest, which differs most.
tests.tf2.15 := versions

export TF_CPP_MIN_LOG_LEVEL ?= 3
# Without cached bytecode, each of the tests' many processes compiles all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all test-slow test-programs test-mutants test-versions test-gpu lint bench guide

demo: $(VENV)/installed
	rm -rf $(DEMO)
	$(BIN)/compat-callbacks run examples/old_digits.py $(DEMO)/tensorboard
	@printf '\nOpen the logs:   %s\n\n' "$(BIN)/tensorboard --logdir $(DEMO)/tensorboard"
	original=$$($(BIN)/python examples/original_flag.py); \
	$(BIN)/compat-callbacks ab examples/old_digits.py $$original --html $(DEMO)/report.html -- $(DEMO)/scratch

test: $(VENV)/installed
	$(BIN)/python -m pytest -n 2 --dist worksteal -m "not slow and not gpu"

test-all: test test-slow test-versions

test-slow: $(VENV)/installed
	$(BIN)/python -m pytest -n 2 --dist worksteal -m slow

test-programs: $(VENV)/installed
	ALL_PROGRAMS=1 $(BIN)/python -m pytest -n 2 tests/migrate/test_programs.py

test-mutants: $(VENV)/installed
	$(BIN)/python -m tests.mutation $(OPTIONS)

test-versions: $(VERSIONS:%=.venv-%/installed)
	set -e; $(foreach version,$(VERSIONS),.venv-$(version)/bin/python -m pytest -n 2 --dist worksteal \
		-m "$(or $(tests.$(version)),versions and not slow)";)

# For a machine with an NVIDIA GPU. Elsewhere each test is skipped, with the reason.
test-gpu: $(VENV)/installed
	if nvidia-smi -L >/dev/null 2>&1; then $(BIN)/python -m pip install --quiet --no-compile --editable ".[cuda]"; fi
	$(BIN)/python -m pytest -rs -m gpu tests/devices

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

guide: $(VENV)/installed
	$(BIN)/python -m tests.guide.idioms_page

bench: $(VENV)/installed
	set -e; for name in training_speed migrated_speed overhead convnet scaling start_up compare_logs lockstep neighbours convert_memory; do $(BIN)/python benchmarks/$$name.py; done

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[test,lint]"
	touch $@

.venv-%/installed: setup.cfg | $(VENV)/installed
	$(BIN)/python -m tests.environments $(@D) $(has.$*)
	touch $@
