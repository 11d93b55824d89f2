UNIT := $(BUILD)/unit
UNIT_TESTS := $(patsubst tests/unit/%.c,$(UNIT)/%,$(sort $(wildcard tests/unit/test_*.c)))
UNIT_SUPPORT := $(UNIT)/support.o $(UNIT)/builder.o
UNIT_CPPFLAGS = -DSCRATCH='"$(UNIT)/"' $(shell $(PKG_CONFIG) --cflags cmocka)
UNIT_DRIVER = $(BUILD)/fake-driver
UNIT_RUNS := $(UNIT_TESTS:$(UNIT)/test_%=test-unit-%)

.PHONY: test-unit test-threads $(UNIT_RUNS)
test-unit: $(UNIT_RUNS)
test-threads: test-unit-threads

$(UNIT_RUNS): test-unit-%: $(UNIT)/test_% fake-driver
	LD_LIBRARY_PATH=$(UNIT_DRIVER) $<

test-unit-recorded: $(UNIT)/containers/unpacked $(UNIT)/special/unpacked
test-unit-payloads: $(UNIT)/special/unpacked

# Libraries without the driver's functions hide any real driver of the machine.
test-unit-no_driver: UNIT_DRIVER = $(UNIT)/no-driver
test-unit-no_driver: $(UNIT)/no-driver/libcuda.so.1 $(UNIT)/no-driver/libnvidia-ml.so.1

$(UNIT)/no-driver/%:
	@mkdir -p $(@D)
	echo 'int nothing;' | $(CC) -shared -fPIC -x c -o $@ -

$(UNIT)/%/unpacked: tests/fixtures/driver-results/%.tar.xz
	@mkdir -p $(@D)
	tar -xJf $< -C $(@D) --no-same-owner
	@touch $@

$(UNIT_TESTS:=.o) $(UNIT_SUPPORT): $(UNIT)/%.o: tests/unit/%.c $(wildcard tests/unit/*.h) include/fatbin.h
	@mkdir -p $(@D)
	$(COMPILE) $(UNIT_CPPFLAGS) -c $< -o $@

$(UNIT)/test_memory: UNIT_LDFLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc

$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libfatbin.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(UNIT_LDFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libfatbin.a $(LIB_LIBS) \
		$(shell $(PKG_CONFIG) --libs cmocka) -pthread
