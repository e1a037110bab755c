PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadgroup

.PHONY: install demo lint test test-slow bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[train,tinker,ray,serve,fusesoc,dev]"
	touch $@

demo: install
	$(BIN)/rtlgym run demo --log-path runs/demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: install
	$(BIN)/rtlgym doctor
	$(PYTEST) -m "not slow"

test-slow: install
	$(BIN)/rtlgym doctor
	$(PYTEST) -m slow

# Needs RTLGYM_TEST_DATA, and an otherwise idle machine. docs/speed.md explains OTHER_RTLGYM and CVDP_ANSWERS.
bench: demo
	$(BIN)/python benchmarks/group_speed.py
	$(BIN)/python benchmarks/audit_speed.py $(OTHER_RTLGYM)
	$(BIN)/python benchmarks/testbench_speed.py
	$(BIN)/python benchmarks/cvdp_speed.py $(if $(CVDP_ANSWERS),--count 100 --answers $(CVDP_ANSWERS))
	$(BIN)/python benchmarks/grading_speed.py runs/demo/rl/rollouts.jsonl
	$(BIN)/python benchmarks/grading_scale.py
	$(BIN)/python benchmarks/serve_load.py
	$(BIN)/python benchmarks/grpo_speed.py runs/demo/sft
