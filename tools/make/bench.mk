# make compare FILES="..." [CHECKS="images kernels extract"] [CUOBJDUMP=path]
# make bench [CUDA_LIB=dir] [TORCH_LIB=path] [WHEEL=path] [FILES="..."] [RUNS=n] [LIMIT=seconds]
#            [SUITES="list deep kernels sizes extract directory wheel scaling"]
#            [CUOBJDUMP=path] [CUBLOATY=path]
# A tool that is not named is installed from PyPI, or brought up to date, in build-cache/.

BENCH_VENV := build-cache/bench
CUDA_LIB ?= /usr/local/cuda/lib64

# The wheel keeps the program in a directory that is named for the CUDA version.
BENCH_CUOBJDUMP = $(or $(CUOBJDUMP),$$(find $(BENCH_VENV) -type f -name cuobjdump | sort | tail -n 1))
BENCH_CUBLOATY = $(or $(CUBLOATY),$(BENCH_VENV)/bin/cubloaty)
BENCH_TOOLS = --fatinspect $(BUILD)/fatinspect --cuobjdump "$(BENCH_CUOBJDUMP)"
BENCH_INSTALL = $(BENCH_VENV)/bin/pip install --quiet --disable-pip-version-check --upgrade

.PHONY: compare bench bench-cuobjdump bench-cubloaty

$(BENCH_VENV)/bin/pip:
	python3 -m venv $(BENCH_VENV)

bench-cuobjdump: $(BENCH_VENV)/bin/pip
	@$(BENCH_INSTALL) nvidia-cuda-cuobjdump

bench-cubloaty: $(BENCH_VENV)/bin/pip
	@$(BENCH_INSTALL) cubloaty

compare bench: $(BUILD)/fatinspect $(if $(CUOBJDUMP),,bench-cuobjdump)
bench: $(if $(CUBLOATY),,bench-cubloaty)

compare:
	$(if $(FILES),,$(error name the files to compare: make compare FILES="a.so b.so"))
	@python3 -u tools/bench/compare.py $(BENCH_TOOLS) $(CHECKS:%=--check %) $(FILES)

bench:
	@python3 -u tools/bench/bench.py $(BENCH_TOOLS) --cubloaty "$(BENCH_CUBLOATY)" \
		--cuda-lib "$(CUDA_LIB)" $(if $(TORCH_LIB),--torch-lib "$(TORCH_LIB)") \
		$(if $(WHEEL),--wheel "$(WHEEL)") $(RUNS:%=--runs %) $(LIMIT:%=--limit %) \
		$(SUITES:%=--suite %) $(FILES)
