PYTHON ?= python3

.PHONY: demo test test-long test-bounds lint docs benchmark

demo: .venv-demo/installed
	.venv-demo/bin/workings demo

test: .venv/installed
	OMP_WAIT_POLICY=passive .venv/bin/pytest -n 2 --dist loadfile -m 'not long'

test-long: .venv/installed
	OMP_WAIT_POLICY=passive .venv/bin/pytest -n 2 --dist loadfile -m long

# Numba checks no bounds unless asked. The folders left out have no kernels of their own.
NO_KERNELS = $(addprefix tests/,cli explain fixtures neural pipeline scaling teaching web __pycache__)
test-bounds: .venv/installed
	NUMBA_BOUNDSCHECK=1 OMP_WAIT_POLICY=passive .venv/bin/pytest -q -n 2 --dist loadfile -m 'not slow' \
		$(filter-out $(NO_KERNELS),$(patsubst %/,%,$(wildcard tests/*/)))

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/installed
	.venv/bin/python docs/gather.py
	.venv/bin/zensical build --clean --strict

benchmark: .venv/installed
	.venv/bin/pip install --quiet -c constraints-dev.txt -r benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-tokenizers
	.venv-tokenizers/bin/pip install --quiet 'tokenizers>=1'
	TOKENIZERS_1_PYTHON=$(CURDIR)/.venv-tokenizers/bin/python .venv/bin/python benchmarks/run.py $(JOBS)

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml constraints-dev.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c constraints-dev.txt --editable '.[dev]'
	touch $@
