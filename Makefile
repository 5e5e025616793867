PYTHON ?= python3
RUN := .venv/bin

.PHONY: run demo test test-slow lint live bench contracts catalogue pins

run: .venv/.run
	$(RUN)/weatherwyze serve

demo: .venv/.run
	$(RUN)/weatherwyze demo

test: .venv/.dev
	$(RUN)/python -m pytest -q -n auto -m "not slow"

test-slow: .venv/.dev
	$(RUN)/python -m pytest -q -n auto -m slow

lint: .venv/.dev
	$(RUN)/ruff check .
	$(RUN)/ruff format --check .
	$(RUN)/mypy
	$(RUN)/lint-imports

# Contacts the real services, or those that the WEATHERWYZE_*_URL settings name.
live: .venv/.dev
	$(RUN)/python -m pytest live_checks

bench: .venv/.dev
	$(RUN)/python -m tests.benchmarks.speed

contracts: .venv/.dev
	$(RUN)/python -m weatherwyze.api.contracts contracts

# Adds new sentences to fr.po and drops unused ones. Then write the French of each empty msgstr.
catalogue: .venv/.dev
	$(RUN)/pybabel -q extract -F pyproject.toml --add-location file --sort-by-file -o .venv/messages.pot weatherwyze
	$(RUN)/pybabel -q update -i .venv/messages.pot -o weatherwyze/text/fr.po -l fr_CA \
		--no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date -w 110

# Needs uv.
pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra postgresql \
		-o requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt

$(RUN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(RUN)/python
	$(RUN)/python -m pip install -q -r requirements.txt -e .
	touch $@

.venv/.dev: pyproject.toml requirements-dev.txt | $(RUN)/python
	$(RUN)/python -m pip install -q -r requirements-dev.txt -e .
	touch $@
