PYTHON ?= python3
NEWEST ?= 3.14
BIN := .venv/bin

.PHONY: demo test test-lowest test-newest lint bench soak fit browser

demo: browser
	$(BIN)/recordmon demo

# The tests start the command hundreds of times, and it should not be compiled each time.
unexport PYTHONDONTWRITEBYTECODE
test: export NODE_COMPILE_CACHE = $(CURDIR)/.venv/node-cache

test: browser
	@scripts/get_redis.sh
	$(BIN)/pytest -n 4 --dist worksteal -q

# Only the product's own dependencies are held down; the tests' tools have no lower bounds.
test-lowest: browser $(BIN)/uv
	$(BIN)/uv pip compile --quiet --python $(BIN)/python --resolution lowest-direct --no-deps --extra queue \
		pyproject.toml > .venv/lowest.txt
	$(call test_in,lowest,$(BIN)/python,--constraint .venv/lowest.txt)

test-newest: browser $(BIN)/uv
	$(call test_in,newest,$(NEWEST))

define test_in
	@scripts/get_redis.sh
	$(BIN)/uv venv --quiet --clear --seed --python '$(2)' .venv/$(1)
	$(BIN)/uv pip install --quiet --python .venv/$(1) --editable '.[dev]' $(3)
	.venv/$(1)/bin/pytest -n 4 --dist worksteal -q
endef

$(BIN)/uv: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	touch $@

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The scorecard has a shop that nothing here was tuned to. Without it, the one in benchmarks/ is used.
SHOP ?= $(wildcard ../shared/bench/shop.py)

bench: browser .venv/peers/installed
	$(BIN)/python benchmarks/costs.py .venv/peers/bin $(if $(SHOP),--shop '$(SHOP)') $(PARTS)

# The labelled pages are kept apart from this repository: make fit PAGES=their/folder
FIT ?= items paging controls first-look repairs

fit: .venv/installed
	$(if $(PAGES),,$(error name the folder of labelled pages: make fit PAGES=FOLDER))
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[fit]'
	set -e; for part in $(FIT); do \
		OMP_NUM_THREADS=1 $(BIN)/python -m training.fit '$(PAGES)' $$part $(if $(FOLDS),--folds '$(FOLDS)'); \
	done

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
