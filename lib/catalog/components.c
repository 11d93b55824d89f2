/* NVIDIA's libraries, CuPy and JAX: under which names they are published, and for which GPUs. */
#include "catalog/builds.h"

#include "base/bytes.h"

/* clang-format off */
#define FROM_10_1_TO(major, minor) { FB_CUDA(10, 1), FB_CUDA(major, minor) }
#define CUDA_11 { FB_CUDA(11, 0), FB_CUDA(11, 8) }
#define CUDA_12 { FB_CUDA(12, 0), FB_CUDA(12, 9) }
#define SINCE(major, minor) { FB_CUDA(major, minor), FB_OPEN_END }
#define NUMBERED_LIKE_CUDA \
	{ { 10, FROM_10_1_TO(10, 2) }, { 11, CUDA_11 }, { 12, CUDA_12 }, { 13, SINCE(13, 0) } }

/* With CUDA 13, the wheels of the toolkit's parts lost their suffix. The others kept it. */
#define TOOLKIT_WHEELS(name) { "nvidia-" name "-cu11", "nvidia-" name "-cu12", "nvidia-" name }
#define SEPARATE_WHEELS(name) \
	{ "nvidia-" name "-cu11", "nvidia-" name "-cu12", "nvidia-" name "-cu13" }

static const struct fb_component components[] = {
	{ "the CUDA runtime", FB_COMPONENT_TOOLKIT, { "cudart" }, TOOLKIT_WHEELS("cuda-runtime"),
	  "cuda-cudart", FB_CUDA(10, 2), NUMBERED_LIKE_CUDA },
	{ "cuBLAS", FB_COMPONENT_TOOLKIT, { "cublas", "cublasLt", "nvblas" }, TOOLKIT_WHEELS("cublas"),
	  "libcublas", FB_CUDA(10, 0), NUMBERED_LIKE_CUDA },
	{ "cuFFT", FB_COMPONENT_TOOLKIT, { "cufft", "cufftw" }, TOOLKIT_WHEELS("cufft"),
	  "libcufft", FB_CUDA(10, 0),
	  { { 10, FROM_10_1_TO(11, 8) }, { 11, CUDA_12 }, { 12, SINCE(13, 0) } } },
	{ "cuRAND", FB_COMPONENT_TOOLKIT, { "curand" }, TOOLKIT_WHEELS("curand"),
	  "libcurand", FB_CUDA(10, 0), { { 10, SINCE(10, 1) } } },
	{ "cuSOLVER", FB_COMPONENT_TOOLKIT, { "cusolver", "cusolverMg" }, TOOLKIT_WHEELS("cusolver"),
	  "libcusolver", FB_CUDA(10, 0),
	  { { 10, FROM_10_1_TO(11, 0) }, { 11, { FB_CUDA(11, 1), FB_CUDA(12, 9) } },
	    { 12, SINCE(13, 0) } } },
	{ "cuSPARSE", FB_COMPONENT_TOOLKIT, { "cusparse" }, TOOLKIT_WHEELS("cusparse"),
	  "libcusparse", FB_CUDA(10, 0),
	  { { 10, FROM_10_1_TO(10, 2) }, { 11, CUDA_11 }, { 12, SINCE(12, 0) } } },
	{ "NPP", FB_COMPONENT_TOOLKIT, { "nppc", "nppi*", "npps" }, TOOLKIT_WHEELS("npp"),
	  "libnpp", FB_CUDA(10, 0), NUMBERED_LIKE_CUDA },
	{ "nvJPEG", FB_COMPONENT_TOOLKIT, { "nvjpeg" }, TOOLKIT_WHEELS("nvjpeg"),
	  "libnvjpeg", FB_CUDA(10, 0), NUMBERED_LIKE_CUDA },
	{ "CUPTI", FB_COMPONENT_TOOLKIT, { "cupti" }, TOOLKIT_WHEELS("cuda-cupti"),
	  "cuda-cupti", FB_CUDA(11, 8), { { 12, CUDA_12 }, { 13, SINCE(13, 0) } } },
	{ "nvJitLink", FB_COMPONENT_TOOLKIT, { "nvJitLink" },
	  { NULL, "nvidia-nvjitlink-cu12", "nvidia-nvjitlink" },
	  "libnvjitlink", 0, { { 12, CUDA_12 }, { 13, SINCE(13, 0) } } },
	{ "NVRTC", FB_COMPONENT_COMPILER, { "nvrtc" }, TOOLKIT_WHEELS("cuda-nvrtc"),
	  "cuda-nvrtc", FB_CUDA(11, 1),
	  { { 11, { FB_CUDA(11, 2), FB_CUDA(11, 8) } }, { 12, CUDA_12 }, { 13, SINCE(13, 0) } } },
	{ "ptxas", FB_COMPONENT_COMPILER, { NULL }, TOOLKIT_WHEELS("cuda-nvcc"),
	  "cuda-nvcc", 0, { { 0 } } },
	{ "cuDNN", FB_COMPONENT_CUDNN, { "cudnn*" }, SEPARATE_WHEELS("cudnn"),
	  "cudnn", 0, { { 0 } } },
	{ "NCCL", FB_COMPONENT_SEPARATE, { "nccl" }, SEPARATE_WHEELS("nccl"),
	  "nccl", 0, { { 2, SINCE(11, 0) } } },
	{ "cuSPARSELt", FB_COMPONENT_SEPARATE, { "cusparseLt" },
	  { NULL, "nvidia-cusparselt-cu12", "nvidia-cusparselt-cu13" },
	  NULL, 0, { { 0, SINCE(12, 0) } } },
	{ "NVSHMEM", FB_COMPONENT_SEPARATE, { "nvshmem_host" },
	  { NULL, "nvidia-nvshmem-cu12", "nvidia-nvshmem-cu13" },
	  NULL, 0, { { 3, SINCE(12, 0) } } },
};

static const struct fb_cudnn_release cudnn_releases[] = {
	{ 9, FB_CUDA(13, 0), 75, FB_LARGEST_CC, "9",    "9.*",       NULL },
	{ 9, FB_CUDA(12, 0), 75, FB_LARGEST_CC, "9",    "9.*",       NULL },
	{ 9, FB_CUDA(12, 0), 50, 70,            "9.10", "9.10.2.21", "9.11" },
	{ 9, FB_CUDA(11, 0), 50, 90,            "9.10", "9.10.2.21", NULL },
	{ 8, FB_CUDA(12, 0), 50, 90,            "8.9",  "8.9.*",     NULL },
	{ 8, FB_CUDA(11, 0), 50, 90,            "8.9",  "8.9.*",     NULL },
	{ 8, FB_CUDA(11, 0), 35, 37,            "8.7",  "8.7.0.84",  "8.8" },
	{ 8, FB_CUDA(10, 2), 30, 75,            "8.4",  NULL,        NULL },
	{ 7, FB_CUDA(10, 2), 30, 75,            "7.6",  NULL,        NULL },
};

/* The extra "ctk" brings the CUDA libraries, which CuPy otherwise takes from a toolkit. */
static const struct fb_flavoured flavoured[] = {
	{ "CuPy", { "cupy", "cupy-core" }, "cupy", true, false, {
		{ 13, 75, "cupy-cuda13x[ctk]", { "cupy-cuda13x" } },
		{ 12, 50, "cupy-cuda12x[ctk]", { "cupy-cuda12x" } },
		{ 11, 35, "cupy-cuda11x", { "cupy-cuda11x" } },
		{ 11, 35, NULL, { "cupy-cuda110", "cupy-cuda111" } },
		{ 10, 30, NULL, { "cupy-cuda102" } } } },
	{ "JAX", { "jax", "jaxlib" }, "jaxlib=*=*cuda*", false, true, {
		{ 13, 75, "jax[cuda13]", { "jax-cuda13-plugin", "jax-cuda13-pjrt" } },
		{ 12, 52, "jax[cuda12]", { "jax-cuda12-plugin", "jax-cuda12-pjrt" } } } },
};
/* clang-format on */

uint32_t fb_read_version(const char *text)
{
	unsigned fields[3] = { 0 };

	for (size_t i = 0; text && i < FB_COUNT(fields); i++) {
		text = fb_read_number(text, &fields[i]);
		if (!text || fields[i] > 999) {
			fields[i] = 0;
			break;
		}
		text = *text == '.' ? text + 1 : NULL;
	}
	return FB_VERSION(fields[0], fields[1], fields[2]);
}

static char normal_form(char c)
{
	return (char)(c == '_' || c == '.' ? '-' : fb_lower(c));
}

bool fb_same_package(const char *a, const char *b)
{
	if (!a || !b)
		return false;
	for (; normal_form(*a) == normal_form(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

const struct fb_component *fb_component_at(size_t index)
{
	return index < FB_COUNT(components) ? &components[index] : NULL;
}

const char *fb_wheel_name(const struct fb_component *component, unsigned major)
{
	if (major < FB_FIRST_WHEEL_MAJOR || major > FB_LAST_WHEEL_MAJOR)
		return NULL;
	return component->wheels[major - FB_FIRST_WHEEL_MAJOR];
}

const struct fb_component *fb_component_of_package(const char *name, unsigned *major)
{
	for (size_t i = 0; i < FB_COUNT(components); i++) {
		for (*major = FB_FIRST_WHEEL_MAJOR; *major <= FB_LAST_WHEEL_MAJOR; ++*major)
			if (fb_same_package(name, fb_wheel_name(&components[i], *major)))
				return &components[i];
		*major = 0;
		if (fb_same_package(name, components[i].conda))
			return &components[i];
	}
	return NULL;
}

/* How much of a name a pattern of fb_component.files matches, or 0. */
static size_t stem_length(const char *name, const char *pattern)
{
	size_t length = 0;

	for (; pattern[length] && pattern[length] != '*'; length++)
		if (fb_lower(name[length]) != fb_lower(pattern[length]))
			return 0;
	if (pattern[length] == '*')
		while (fb_is_letter(name[length]) || name[length] == '_')
			length++;
	return length;
}

/* Reads ".so.12", ".so.9.1", "64_12.dll", "64_91.dll" or "_120_0.dll". *minor is -1 if absent. */
static bool read_ending(const char *rest, struct fb_library_name *library, int *minor)
{
	const char *digits = fb_after_prefix(rest, ".so.");
	unsigned number;

	*minor = -1;
	if (digits) {
		rest = fb_read_number(digits, &library->number);
		digits = rest && *rest == '.' ? fb_read_number(rest + 1, &number) : NULL;
		if (digits && !*digits && number < 100)
			*minor = (int)number;
		return rest != NULL;
	}
	if (fb_after_prefix(rest, "64") || fb_after_prefix(rest, "32"))
		rest += 2;
	if (*rest != '_' || !fb_after(rest, ".dll") || !fb_read_number(rest + 1, &number))
		return false;
	library->windows = true;
	library->number = number < 30 ? number : number / 10;
	if (number >= 30)
		*minor = (int)(number % 10);
	return true;
}

static struct fb_span toolkits_of(const struct fb_component *component, unsigned number, int minor)
{
	uint32_t exact = FB_CUDA(number, (unsigned)minor);

	if (minor >= 0 && exact <= component->named_exactly_until &&
	    fb_release(exact)->cuda == exact)
		return (struct fb_span){ exact, exact };
	for (size_t i = 0; i < FB_COUNT(component->sonames); i++)
		if (component->sonames[i].toolkits.first && component->sonames[i].number == number)
			return component->sonames[i].toolkits;
	return (struct fb_span){ FB_OPEN_END, 0 };
}

struct fb_library_name fb_read_library_name(const char *name)
{
	name = fb_base_name(name);
	name += fb_after_prefix(name, "lib") ? strlen("lib") : 0;
	for (size_t i = 0; i < FB_COUNT(components); i++) {
		const struct fb_component *component = &components[i];

		for (size_t k = 0; k < FB_COUNT(component->files) && component->files[k]; k++) {
			struct fb_library_name library = { .component = component };
			size_t stem = stem_length(name, component->files[k]);
			int minor;

			if (!stem || !read_ending(name + stem, &library, &minor))
				continue;
			library.toolkits = toolkits_of(component, library.number, minor);
			return library;
		}
	}
	return (struct fb_library_name){ .toolkits = { FB_OPEN_END, 0 } };
}

const struct fb_cudnn_release *fb_cudnn_release_at(size_t index)
{
	return index < FB_COUNT(cudnn_releases) ? &cudnn_releases[index] : NULL;
}

const struct fb_flavoured *fb_flavoured_at(size_t index)
{
	return index < FB_COUNT(flavoured) ? &flavoured[index] : NULL;
}

const struct fb_flavour *fb_flavour_of_package(const struct fb_flavoured *product, const char *name)
{
	for (size_t i = 0; i < FB_COUNT(product->flavours); i++)
		for (size_t k = 0; k < FB_COUNT(product->flavours[i].packages); k++)
			if (fb_same_package(name, product->flavours[i].packages[k]))
				return &product->flavours[i];
	return NULL;
}
