PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench soak browser

demo: browser
	$(BIN)/recordmon demo

test: browser
	@scripts/get_redis.sh
	$(BIN)/pytest -n 4 -q

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: browser .venv/peers/installed
	$(BIN)/python benchmarks/costs.py .venv/peers/bin

soak: browser
	$(BIN)/python benchmarks/soak.py
	KILL_ROUNDS=50 $(BIN)/pytest -q -s tests/end_to_end/test_faults.py -k kill_9

.venv/peers/installed: .venv/installed
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet --disable-pip-version-check 'scrapling[fetchers]==0.4.15' webchanges
	touch $@

browser: .venv/installed
	@$(BIN)/python scripts/get_browser.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
