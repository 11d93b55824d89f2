ifeq ($(PLATFORM),posix)
FAKE_CUDA := $(BUILD)/fake-driver/libcuda.so.1
FAKE_NVML := $(BUILD)/fake-driver/libnvidia-ml.so.1
FAKE_FLAGS = -fPIC -fvisibility=hidden -Wl,-soname,$(@F)
else
FAKE_CUDA := $(BUILD)/fake-driver/nvcuda.dll
FAKE_NVML := $(BUILD)/fake-driver/nvml.dll
endif

.PHONY: fake-driver
fake-driver: $(FAKE_CUDA) $(FAKE_NVML)

$(FAKE_CUDA): tests/fake-driver/cuda.c
$(FAKE_NVML): tests/fake-driver/nvml.c

# Built without CFLAGS, so that programs with and without a sanitizer can load it.
# Its functions have no prototypes, since callers look them up by name.
$(FAKE_CUDA) $(FAKE_NVML): tests/fake-driver/fake.c tests/fake-driver/fake.h
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) -Wno-missing-prototypes -O1 -shared $(FAKE_FLAGS) -o $@ $(filter %.c,$^)
