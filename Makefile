PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench kb

demo: .venv/installed
	$(BIN)/scrapy crawl tabular_cars
	$(BIN)/scrapy crawl text_ads -a kb=kb/cars
	$(BIN)/sqlite-utils framecrawl.db --table "select make, model, year, price, distance, transmission, \
	  replace(substr(text, 1, 48), char(10), ' ') as ad from cars where source = 'text' limit 12"

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 -rs

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.features

# One thread, so that every sum is taken in the same order.
kb: .venv/installed-kb
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m learner.learn.shipped $(CORPUS) kb

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-kb: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[kb]"
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
