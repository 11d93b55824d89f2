ifeq ($(PLATFORM),posix)
FAKE_CUDA := $(BUILD)/fake-driver/libcuda.so.1
FAKE_NVML := $(BUILD)/fake-driver/libnvidia-ml.so.1
FAKE_FLAGS = -fPIC -fvisibility=hidden -Wl,-Bsymbolic,-soname,$(@F)
else
FAKE_CUDA := $(BUILD)/fake-driver/nvcuda.dll
FAKE_NVML := $(BUILD)/fake-driver/nvml.dll
endif

.PHONY: fake-driver
fake-driver: $(FAKE_CUDA) $(FAKE_NVML)

$(FAKE_CUDA): tests/fake-driver/cuda.c tests/fake-driver/loading.c
$(FAKE_NVML): tests/fake-driver/nvml.c

# Built without CFLAGS, so that programs with and without a sanitizer can load it.
# Its functions have no prototypes, since callers look them up by name.
$(FAKE_CUDA) $(FAKE_NVML): tests/fake-driver/fake.c tests/fake-driver/fake.h
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) -Wno-missing-prototypes -O1 -shared $(FAKE_FLAGS) -o $@ $(filter %.c,$^)

ifeq ($(PLATFORM),posix)
# In a directory of its own, where only those find it who ask for it.
FAKE_RUNTIME := $(BUILD)/fake-driver/runtime/libcudart.so.11.0
fake-driver: $(FAKE_RUNTIME)

$(FAKE_RUNTIME): tests/fake-driver/cudart.c tests/fake-driver/fake.h $(FAKE_CUDA)
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) -Wno-missing-prototypes -O1 -shared $(FAKE_FLAGS) -o $@ $< $(FAKE_CUDA)
endif
