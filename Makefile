PYTHON ?= python3
BIN := .venv/bin
# tests/conftest.py makes the groups, and puts them in order.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder
DOCUMENT := examples/zstd.md

.PHONY: install demo quick test lint

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[ja,langchain,haystack,mcp,dev]'
	touch $@

demo: install
	$(BIN)/zoomqa ask "How fast does lz4 1.9.3 decompress?" $(DOCUMENT)
	$(BIN)/zoomqa ask "Why is a small file harder to compress?" $(DOCUMENT)
	$(BIN)/zoomqa ask "How much does a commercial licence cost?" $(DOCUMENT)
	rm -rf runs/demo
	$(BIN)/zoomqa train selector --train examples/train.csv --val examples/val.csv --out runs/demo \
		--set epochs=1

quick: lint
	$(PYTEST) -m "not slow"

test: install
	$(PYTEST) --durations 20

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
