# Black-box tests of fatinspect. PYTEST_FLAGS picks among them, as in PYTEST_FLAGS='-k gate'.
WINE_PREFIX ?= build-cache/wine

.PHONY: test-cli test-wine

test-cli: $(BUILD)/fatinspect fake-driver
	$(PYTEST) -q tests/cli --build=$(BUILD) $(PYTEST_FLAGS)

# The Linux build is the reference for the JSON of the Windows build.
test-wine: windows $(BUILD)/fatinspect fake-driver
	$(PYTEST) -q tests/cli --build=$(BUILD) --wine-prefix=$(WINE_PREFIX) $(PYTEST_FLAGS)
