/* A stand-in for NVML, which like the real one ignores CUDA_VISIBLE_DEVICES. */
#include <stdio.h>
#include <stdlib.h>

#include "fake.h"

#define INVALID_ARGUMENT 2
#define NOT_SUPPORTED 3

/* A device handle points to the element with the GPU's number. */
static char handles[FAKE_MAX_GPUS];

static int number_of(const void *device)
{
	return (int)((const char *)device - handles);
}

FAKE_API int nvmlInit_v2(void)
{
	fake_log(__func__);
	return fake_number("FAKE_NVML_ERROR", 0);
}

FAKE_API int nvmlShutdown(void)
{
	fake_log(__func__);
	return 0;
}

FAKE_API int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
	const char *version = getenv("FAKE_DRIVER_VERSION");

	fake_log(__func__);
	snprintf(text, size, "%s", version ? version : "580.178.04");
	return 0;
}

FAKE_API int nvmlSystemGetCudaDriverVersion_v2(int *level)
{
	fake_log(__func__);
	*level = fake_number("FAKE_CUDA_LEVEL", FAKE_DEFAULT_LEVEL);
	return 0;
}

FAKE_API int nvmlDeviceGetCount_v2(unsigned *count)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	*count = 0;
	while (fake_gpu((int)*count, &gpu))
		++*count;
	return 0;
}

FAKE_API int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	if (!fake_gpu((int)index, &gpu))
		return INVALID_ARGUMENT;
	*device = &handles[index];
	return 0;
}

FAKE_API int nvmlDeviceGetName(void *device, char *text, unsigned size)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	if (!fake_gpu(number_of(device), &gpu))
		return INVALID_ARGUMENT;
	snprintf(text, size, "%s", gpu.name);
	return 0;
}

FAKE_API int nvmlDeviceGetUUID(void *device, char *text, unsigned size)
{
	unsigned pair = 0x101U * (unsigned)number_of(device);

	fake_log(__func__);
	snprintf(text, size, "GPU-%04x%04x-%04x-%04x-%04x-%04x%04x%04x", pair, pair, pair, pair,
		 pair, pair, pair, pair);
	return 0;
}

FAKE_API int nvmlDeviceGetCudaComputeCapability(void *device, int *major, int *minor)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	if (!fake_gpu(number_of(device), &gpu) || !gpu.major)
		return NOT_SUPPORTED;
	*major = gpu.major;
	*minor = gpu.minor;
	return 0;
}
