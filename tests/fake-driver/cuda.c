/* A stand-in for the CUDA driver library. A device handle is the GPU's place in FAKE_GPUS. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

#include "fake.h"

#define INVALID_VALUE 1
#define NO_DEVICE 100
#define INVALID_DEVICE 101
#define ATTRIBUTE_CC_MAJOR 75
#define ATTRIBUTE_CC_MINOR 76

static char handle;

/* The GPU with CUDA's number ordinal, or -1. The list ends at its first invalid entry. */
static int visible_gpu(int ordinal)
{
	const char *list = getenv("CUDA_VISIBLE_DEVICES");
	struct fake_gpu gpu;
	int number = -1;

	if (!list)
		return fake_gpu(ordinal, &gpu) ? ordinal : -1;
	for (int i = 0; i <= ordinal; i++) {
		char *end;

		number = (int)strtol(list, &end, 10);
		if (end == list || !fake_gpu(number, &gpu))
			return -1;
		list = *end == ',' ? end + 1 : "";
	}
	return number;
}

FAKE_API int cuInit(unsigned flags)
{
	fake_log(__func__);
	if (flags)
		return INVALID_VALUE;
	return fake_number("FAKE_CUDA_ERROR", visible_gpu(0) < 0 ? NO_DEVICE : 0);
}

FAKE_API int cuDriverGetVersion(int *version)
{
	fake_log(__func__);
	*version = fake_number("FAKE_CUDA_LEVEL", FAKE_DEFAULT_LEVEL);
	return 0;
}

FAKE_API int cuDeviceGetCount(int *count)
{
	fake_log(__func__);
	*count = 0;
	while (visible_gpu(*count) >= 0)
		++*count;
	return 0;
}

FAKE_API int cuDeviceGet(int *device, int ordinal)
{
	fake_log(__func__);
	*device = visible_gpu(ordinal);
	return *device < 0 ? INVALID_DEVICE : 0;
}

FAKE_API int cuDeviceGetName(char *name, int size, int device)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	if (!fake_gpu(device, &gpu))
		return INVALID_DEVICE;
	snprintf(name, (size_t)size, "%s", gpu.name);
	return 0;
}

FAKE_API int cuDeviceGetAttribute(int *value, int attribute, int device)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	if (!fake_gpu(device, &gpu))
		return INVALID_DEVICE;
	if (!gpu.major || (attribute != ATTRIBUTE_CC_MAJOR && attribute != ATTRIBUTE_CC_MINOR))
		return INVALID_VALUE;
	*value = attribute == ATTRIBUTE_CC_MAJOR ? gpu.major : gpu.minor;
	return 0;
}

/* Real drivers have had it since CUDA 9.2. */
FAKE_API int cuDeviceGetUuid(unsigned char uuid[16], int device)
{
	fake_log(__func__);
	if (fake_number("FAKE_CUDA_LEVEL", FAKE_DEFAULT_LEVEL) < 9020)
		return INVALID_VALUE;
	memset(uuid, device, 16);
	return 0;
}

FAKE_API int cuDevicePrimaryCtxRetain(void **context, int device)
{
	struct fake_gpu gpu;

	fake_log(__func__);
	*context = &handle;
	return fake_gpu(device, &gpu) ? 0 : INVALID_DEVICE;
}

FAKE_API int cuCtxSetCurrent(void *context)
{
	fake_log(__func__);
	return !context || context == &handle ? 0 : INVALID_VALUE;
}

static void hang(void)
{
	for (;;)
#ifdef _WIN32
		Sleep(INFINITE);
#else
		pause();
#endif
}

FAKE_API int cuModuleLoadData(void **module, const void *image)
{
	const char *behaviour = getenv("FAKE_LOAD");

	fake_log(__func__);
	if (behaviour && strcmp(behaviour, "crash") == 0)
		raise(SIGSEGV);
	if (behaviour && strcmp(behaviour, "hang") == 0)
		hang();
	*module = &handle;
	return image ? fake_number("FAKE_LOAD", fake_refusal(image)) : INVALID_VALUE;
}

FAKE_API int cuModuleUnload(void *module)
{
	fake_log(__func__);
	return module == &handle ? 0 : INVALID_VALUE;
}
