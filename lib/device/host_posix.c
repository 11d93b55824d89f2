#include <sys/utsname.h>

#include "device/machine.h"

enum fatbin_system fb_host_system(bool *arm)
{
	struct utsname host;

	*arm = false;
	if (uname(&host) < 0)
		return FATBIN_SYSTEM_UNKNOWN;
	*arm = fb_same(host.machine, "aarch64");
	/* WSL's kernel is called "5.15.167.4-microsoft-standard-WSL2", in containers too. */
	if (fb_after(host.release, "microsoft"))
		return FATBIN_SYSTEM_WSL;
	return fb_same(host.sysname, "Linux") ? FATBIN_SYSTEM_LINUX : FATBIN_SYSTEM_UNKNOWN;
}
