/* Like the stub of NVML in the CUDA toolkit, this prints a banner when it is called. */
#include <stdio.h>
#include <stdlib.h>

#define DRIVER_NOT_LOADED 9
#define STUB(name)                                                                                 \
	int name(void);                                                                            \
	int name(void)                                                                             \
	{                                                                                          \
		return complain();                                                                 \
	}

static int complain(void)
{
	puts("WARNING: this libnvidia-ml.so is a stub library.");
	setenv("NVML_STUB_WAS_CALLED", "1", 1);
	return DRIVER_NOT_LOADED;
}

STUB(nvmlInit_v2)
STUB(nvmlShutdown)
STUB(nvmlDeviceGetCount_v2)
STUB(nvmlDeviceGetHandleByIndex_v2)
STUB(nvmlSystemGetDriverVersion)
STUB(nvmlDeviceGetName)
