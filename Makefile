# Short names for the everyday commands. The build itself is in CMakeLists.txt.

BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
BENCH_FLAGS ?=

MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-sanitize bench lint format clean

all:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS)

demo:
	@scripts/install-packages build
	@$(MAKE) all
	$(BUILD)/trotter examples/word_count.pig

test:
	@scripts/install-packages build test
	@$(MAKE) all
	@scripts/install-python --requirement tests/requirements.txt
	@cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	@tests/run $(BUILD) $(JOBS)

test-sanitize:
	@$(MAKE) test BUILD=$(BUILD)-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) -DTROTTER_SANITIZE=ON"

bench:
	@scripts/install-packages build
	@$(MAKE) all
	@scripts/install-python --upgrade --requirement bench/requirements.txt
	.venv/bin/python bench/run --engine trotter=$(BUILD)/trotter --pending bench/pending.txt $(BENCH_FLAGS)

lint:
	@scripts/lint check $(BUILD)-lint

format:
	@scripts/lint format

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-lint
