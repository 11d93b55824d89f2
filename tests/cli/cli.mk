# Black-box tests of the tools. PYTEST_FLAGS picks among them, as in PYTEST_FLAGS='-k gate'.
WINE_PREFIX ?= build-cache/wine
BROWSER_PROGRAM ?= chromium
TEST_CLI = $(PYTEST) -q tests/cli $(PYTEST_FLAGS)

.PHONY: test-cli test-browser test-wine test-portable test-aarch64

test-cli: $(BUILD)/fatinspect fake-driver
	$(TEST_CLI) --build=$(BUILD)

test-browser: $(BUILD)/fatinspect fake-driver venv
	$(TEST_CLI) --build=$(BUILD) --browser=$(BROWSER_PROGRAM) -m browser

# The Linux build is the reference for the JSON of the Windows build.
test-wine: windows $(BUILD)/fatinspect fake-driver
	$(TEST_CLI) --build=$(BUILD) --wine-prefix=$(WINE_PREFIX)

test-portable: portable
	$(TEST_CLI) --build=$(BUILD)/portable

test-aarch64: portable-aarch64
	$(TEST_CLI) --build=$(BUILD)/portable-aarch64 \
		--emulator="$$(command -v qemu-aarch64) -L $(DEPS_CACHE)/aarch64/sysroot"
