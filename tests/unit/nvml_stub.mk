NVML_STUB := $(BUILD)/unit/nvml-stub

test-unit-nvml_stub: UNIT_DRIVER = $(NVML_STUB):$(BUILD)/fake-driver
test-unit-nvml_stub: $(NVML_STUB)/libnvidia-ml.so.1

$(NVML_STUB)/libnvidia-ml.so.1: tests/unit/nvml_stub.c
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) -shared -fPIC -o $@ $<
