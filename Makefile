# Each target sets up what it needs, in an environment inside this folder.
PYTHON ?= python3
DATA ?= ../shared/data
# The tests already take every core, and idle BLAS threads would spin.
TEST_ENV = OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive
# Python compiles what is imported, once. To have pip compile all that it installs takes far longer.
unexport PYTHONDONTWRITEBYTECODE

# Biome checks the JavaScript. Unless it is on the PATH, micromamba installs it from conda-forge.
BIOME ?= $(or $(shell command -v biome),.venv-biome/bin/biome)

.PHONY: demo app test test-oldest bench

demo: .venv-demo/ready
	.venv-demo/bin/protogrove demo --force

# The demo's wines, without the columns that it added.
app: demo
	cut -d, -f1-14 protogrove-demo/labels.csv > protogrove-demo/wine.csv
	.venv-demo/bin/protogrove app protogrove-demo/wine.csv --out protogrove-demo/app

test: .venv/ready $(BIOME)
	$(BIOME) check --error-on-warnings
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	$(TEST_ENV) .venv/bin/pytest --numprocesses auto --dist worksteal

test-oldest: .venv-oldest/ready
	$(TEST_ENV) NUMBA_CACHE_DIR=$(CURDIR)/.venv-oldest/kernels .venv-oldest/bin/pytest --numprocesses auto --dist worksteal

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/speed.py --data $(DATA)

.venv-biome/bin/biome:
	@command -v micromamba >/dev/null || { echo "The tests need biome or micromamba on the PATH."; exit 1; }
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv-biome --channel conda-forge 'biome=2.4'

.venv-demo/ready: EXTRAS =
.venv/ready: EXTRAS = [dev]
.venv/ready: OPTIONS = --no-compile
.venv-bench/ready: EXTRAS = [bench]
.venv-oldest/ready: EXTRAS = [dev]
# Each "name>=version" of pyproject.toml, as name==version.
.venv-oldest/ready: PINS = $(shell sed -nE 's/.*"([A-Za-z0-9_-]+)(\[[a-z,]+\])?>=([0-9.]+)".*/\1==\3/p' pyproject.toml)

%/ready: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet $(OPTIONS) --editable '.$(EXTRAS)' $(PINS)
	touch $@
