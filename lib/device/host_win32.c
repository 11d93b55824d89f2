#include "device/machine.h"

enum fatbin_system fb_host_system(bool *arm)
{
#if defined(__aarch64__) || defined(_M_ARM64)
	*arm = true;
#else
	*arm = false;
#endif
	return FATBIN_SYSTEM_WINDOWS;
}
