/* NVIDIA's libraries, by their Linux and Windows names. */
#include "catalog/catalog.h"

#include "base/bytes.h"

/* A '*' takes any ending. The rest must be whole: "libcublas_shim.so" is somebody else's. */
static const char *const dispatching[] = {
	"cublas",	   "cublasLt",	     "cudnn",	   "cudnn_adv*",
	"cudnn_cnn*",	   "cudnn_engines*", "cudnn_ext*", "cudnn_graph",
	"cudnn_heuristic", "cudnn_ops*",     "cudss",	   "cufft",
	"cufftw",	   "cufftMp",	     "curand",	   "cusolver",
	"cusolverMg",	   "cusparse",	     "cusparseLt", "cutensor",
	"cutensorMg",	   "cutensorMp",     "nccl",	   "nppc",
	"nppial",	   "nppicc",	     "nppicom",	   "nppidei",
	"nppif",	   "nppig",	     "nppi",	   "nppim",
	"nppist",	   "nppisu",	     "nppitc",	   "npps",
	"nvjpeg",	   "nvjpeg2k",
};

static const char *const driver_parts[] = {
	"cuda",
	"cuda_loader",
	"cudadebugger",
	"nvapi",
	"nvcuda",
	"nvcuda_loader",
	"nvcuvid",
	"nvEncodeAPI",
	"nvfatbinaryLoader",
	"nvml",
	"nvoptix",
	"nvptxJitCompiler",
	"nvidia-allocator",
	"nvidia-compiler",
	"nvidia-egl*",
	"nvidia-encode",
	"nvidia-fatbinaryloader",
	"nvidia-gl*",
	"nvidia-gpucomp",
	"nvidia-ml",
	"nvidia-nvvm*",
	"nvidia-opencl",
	"nvidia-opticalflow",
	"nvidia-ptxjitcompiler",
	"nvidia-rtcore",
	"nvidia-tls",
};

static const char *const other_cuda_parts[] = {
	"cufile*",  "cupti",	"custatevec", "cutensornet",   "cuvs*",
	"nvcomp*",  "nvinfer*", "nvJitLink",  "nvonnxparser*", "nvrtc*",
	"nvshmem*", "nccl_ep",	"nccl_m2n",
};

/* These start later than their toolkit does. PyTorch always links them, and asks for the GPU. */
static const char *const guarded[] = { "cusparseLt" };

static const char *const torch_parts[] = { "torch_cuda*", "c10_cuda" };

/* What may follow a name: ".so.12", "64_12.dll", "_static.a", or a wheel's "-1a2b3c4d.so". */
static bool is_ending(const char *rest)
{
	if (fb_after_prefix(rest, "64") || fb_after_prefix(rest, "32"))
		return rest[2] == '_' || rest[2] == '.';
	if (*rest == '-')
		return strspn(rest + 1, "0123456789abcdef") >= 8;
	return !*rest || *rest == '.' || fb_after_prefix(rest, "_static") ||
	       (*rest == '_' && fb_is_digit(rest[1]));
}

static bool matches(const char *name, const char *pattern)
{
	for (; *pattern && *pattern != '*'; name++, pattern++)
		if (fb_lower(*name) != fb_lower(*pattern))
			return false;
	return *pattern == '*' || is_ending(name);
}

static const char *stem(const char *path)
{
	const char *name = fb_base_name(path);

	return fb_after_prefix(name, "lib") ? name + 3 : name;
}

bool fb_is_python_module(const char *path)
{
	const char *name = fb_base_name(path);
	const char *ending = strrchr(name, '.');

	return stem(path) == name && ending && (fb_same(ending, ".so") || fb_same(ending, ".pyd"));
}

static bool listed(const char *name, const char *const *patterns, size_t count)
{
	if (fb_is_python_module(name))
		return false;
	name = stem(name);
	for (size_t i = 0; i < count; i++)
		if (matches(name, patterns[i]))
			return true;
	return false;
}

bool fb_library_dispatches(const char *name)
{
	return listed(name, dispatching, FB_COUNT(dispatching));
}

bool fb_library_is_guarded(const char *name)
{
	return listed(name, guarded, FB_COUNT(guarded));
}

bool fb_is_torch_library(const char *name)
{
	return listed(name, torch_parts, FB_COUNT(torch_parts));
}

bool fb_mentions_cuda(const char *name)
{
	for (const char *rest = name; (rest = fb_after(rest, "cuda"));)
		if (rest - 4 == name || !fb_is_letter(rest[-5]) || rest[-4] == 'C' ||
		    !fb_is_letter(*rest))
			return true;
	return false;
}

enum fatbin_provider fb_library_provider(const char *name)
{
	if (listed(name, driver_parts, FB_COUNT(driver_parts)))
		return FATBIN_PROVIDER_DRIVER;
	if (fb_library_dispatches(name) || fb_mentions_cuda(stem(name)) ||
	    listed(name, other_cuda_parts, FB_COUNT(other_cuda_parts)))
		return FATBIN_PROVIDER_CUDA;
	return FATBIN_PROVIDER_OTHER;
}

/* cudart64_91.dll and cudart64_110.dll carry a minor; cudart64_12.dll does not. */
static uint32_t windows_runtime(const char *digits)
{
	unsigned number;

	if (!fb_read_number(digits, &number))
		return 0;
	return number < 30 ? FB_CUDA(number, 0) : FB_CUDA(number / 10, number % 10);
}

static uint32_t linux_runtime(const char *digits)
{
	unsigned major;
	unsigned minor = 0;
	const char *rest = digits ? fb_read_number(digits, &major) : NULL;

	if (!rest || major > 99)
		return 0;
	if (*rest == '.')
		fb_read_number(rest + 1, &minor);
	return FB_CUDA(major, minor % 100);
}

uint32_t fb_library_runtime(const char *name, bool *exact)
{
	const char *rest = fb_after_prefix(stem(name), "cudart");
	uint32_t version;

	if (!rest)
		return 0;
	if (fb_after_prefix(rest, "64_") || fb_after_prefix(rest, "32_"))
		version = windows_runtime(rest + 3);
	else
		version = linux_runtime(fb_after(rest, ".so."));
	/* Every 11.x runtime is named 11.0, and later ones only by their major. */
	*exact = version < FB_CUDA(11, 0);
	return fb_driver_for_runtime(version);
}
