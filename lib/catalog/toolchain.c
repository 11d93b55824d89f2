#include "catalog/toolchain.h"

#include "base/bytes.h"
#include "base/text.h"
#include "catalog/catalog.h"

static const struct {
	const char *start;
	unsigned signs;
} telling_names[] = {
	{ "nvrtcGetPTX", FB_USES_NVRTC | FB_USES_NVRTC_PTX },
	{ "nvrtcGetCUBIN", FB_USES_NVRTC | FB_USES_NVRTC_CUBIN },
	{ "nvrtc", FB_USES_NVRTC },
	{ "nvJitLink", FB_USES_NVJITLINK },
	{ "__nvJitLink", FB_USES_NVJITLINK },
	{ "cuModuleLoad", FB_USES_DRIVER },
	{ "cuLibraryLoad", FB_USES_DRIVER },
	{ "cudaLibraryLoad", FB_USES_DRIVER },
	{ "cuLinkAdd", FB_USES_DRIVER },
	{ "cuGetProcAddress", FB_USES_DRIVER },
	{ "cuda.so", FB_USES_DRIVER },
	{ "nvcuda", FB_USES_DRIVER },
	{ "nvoptix", FB_USES_DRIVER },
	{ ".target sm_", FB_USES_DRIVER }, /* whoever holds PTX has some way to load it */
	{ "dlopen", FB_USES_DLOPEN },
	{ "dlmopen", FB_USES_DLOPEN },
	{ "dlsym", FB_USES_DLOPEN },
	{ "amdhip64", FB_USES_ROCM },
	{ "hiprtc", FB_USES_ROCM },
	{ "hipblas", FB_USES_ROCM },
	{ "rocblas", FB_USES_ROCM },
	{ "__hipRegisterFatBinary", FB_USES_ROCM },
};

static const char *const template_keepers[] = {
	"nvrtc", "nvJitLink", "nvptxcompiler", "nvvm",	"nvfatbin",   "ptxas",	  "nvlink",
	"cicc",	 "tileiras",  "nvperf_",       "cupti", "sanitizer-", "nvdisasm", "cuobjdump",
};

static const char *const vendor_entry_points[] = {
	"cublasCreate_v2",	 "cublasLtCreate", "cudnnCreate",
	"cufftPlan1d",		 "cusparseCreate", "cusolverDnCreate",
	"curandCreateGenerator", "cutensorCreate", "ncclGetVersion",
};

static const char *without_lib(const char *name)
{
	return strncmp(name, "lib", 3) == 0 ? name + 3 : name;
}

/* "-builtins.so.12.6", also with a wheel's hash before the dot, or "-builtins64_126.dll". */
static uint32_t builtins_version(const char *ending)
{
	const char *dotted = fb_after(ending, ".so.");
	const char *joined = fb_after(ending, "64_");
	unsigned major;
	unsigned minor;

	if (!dotted)
		return joined && fb_read_number(joined, &major) && major >= 70 && major < 600
			       ? FB_CUDA(major / 10, major % 10)
			       : 0;
	dotted = fb_read_number(dotted, &major);
	if (!dotted || *dotted != '.' || !fb_read_number(dotted + 1, &minor) || major > 60 ||
	    minor > 99)
		return 0;
	return FB_CUDA(major, minor);
}

/* ".so.12", "64_120_0.dll", "_120_0.dll", or a wheel's "-1a2b3c4d.so"; not "_shim.so". */
static bool is_library_ending(const char *ending)
{
	if (!ending || !(fb_after(ending, ".so") || fb_after(ending, ".dll")))
		return false;
	if (*ending == '-')
		return strspn(ending + 1, "0123456789abcdef") >= 8;
	return fb_after_prefix(ending, ".so.") || fb_after_prefix(ending, ".alt.") ||
	       fb_is_digit(ending[*ending == '_']);
}

enum fb_compiler fb_compiler_named(const char *name, uint32_t *version)
{
	const char *base = fb_base_name(name);
	const char *stem = without_lib(base);
	const char *builtins = fb_after_prefix(stem, "nvrtc-builtins");

	*version = builtins ? builtins_version(builtins) : 0;
	if (*version || is_library_ending(fb_after_prefix(stem, "nvrtc")))
		return FB_COMPILER_NVRTC;
	if (is_library_ending(fb_after_prefix(stem, "nvJitLink")))
		return FB_COMPILER_NVJITLINK;
	return fb_after_prefix(base, "ptxas") ? FB_COMPILER_PTXAS : FB_COMPILER_NONE;
}

bool fb_keeps_templates(const char *name)
{
	const char *stem = without_lib(fb_base_name(name));

	if (fb_is_python_module(name))
		return false;
	for (size_t i = 0; i < FB_COUNT(template_keepers); i++)
		if (fb_after_prefix(stem, template_keepers[i]))
			return true;
	return fb_library_provider(name) == FATBIN_PROVIDER_DRIVER;
}

unsigned fb_signs_of(const char *name)
{
	name = without_lib(name);
	for (size_t i = 0; i < FB_COUNT(telling_names); i++)
		if (*name == *telling_names[i].start &&
		    strncmp(name, telling_names[i].start, strlen(telling_names[i].start)) == 0)
			return telling_names[i].signs;
	return 0;
}

const char *fb_vendor_entry_point(unsigned index)
{
	return index < FB_COUNT(vendor_entry_points) ? vendor_entry_points[index] : NULL;
}
