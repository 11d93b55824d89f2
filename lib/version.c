#include "fatbin.h"

const char *fatbin_version(void)
{
	return LIBFATBIN_VERSION;
}
