/* The errors that users see. The texts are ours to carry, since a stub driver returns none. */
#include "catalog/catalog.h"

#include "base/bytes.h"

struct cuda_error {
	int code;
	int before_10_1;
	const char *text;
};

static const struct cuda_error errors[] = {
	{ FB_CUDA_STUB, 0, "CUDA driver is a stub library" },
	{ FB_CUDA_OLD_DRIVER, 0, "CUDA driver version is insufficient for CUDA runtime version" },
	{ FB_CUDA_NO_DEVICE, 38, "no CUDA-capable device is detected" },
	{ FB_CUDA_INVALID_IMAGE, 47, "device kernel image is invalid" },
	{ FB_CUDA_NO_IMAGE, 48, "no kernel image is available for execution on the device" },
	{ FB_CUDA_INVALID_PTX, 78, "a PTX JIT compilation failed" },
	{ FB_CUDA_NEW_PTX, 0, "the provided PTX was compiled with an unsupported toolchain." },
	{ FB_CUDA_JIT_DISABLED, 0, "PTX JIT compilation was disabled" },
	{ FB_CUDA_NO_SYMBOL, 0, "named symbol not found" },
	{ 801, 0, "operation not supported" },
};

static struct cuda_error find(int code)
{
	for (size_t i = 0; i < FB_COUNT(errors); i++)
		if (errors[i].code == code)
			return errors[i];
	return (struct cuda_error){ 0 };
}

const char *fb_cuda_error_text(int code)
{
	return find(code).text;
}

int fb_cuda_error_before_10_1(int code)
{
	return find(code).before_10_1;
}
