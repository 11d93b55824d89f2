#include "catalog/parts.h"

#include <string.h>

#include "base/bytes.h"
#include "base/path.h"

static const char *without_lib(const char *file_name)
{
	return fb_after_prefix(file_name, "lib") ? file_name + 3 : file_name;
}

const struct fb_known_part *fb_known_part(const char *file_name)
{
	static const char in_torchao[] = "torchao is written in Python, and uses this module only "
					 "for one format on the GPUs that have it.";
	static const struct fb_known_part parts[] = {
		{ "cusparseLt", true,
		  "PyTorch links cuSPARSELt on every GPU, and uses it only for sparse "
		  "matrices on the GPUs that it supports." },
		{ "nvshmem_host", true,
		  "PyTorch and JAX link NVSHMEM on every GPU, and use it only when "
		  "several GPUs share memory." },
		{ "torch_nvshmem", true,
		  "PyTorch links it on every GPU, and uses it only when several "
		  "GPUs share memory." },
		{ "cufile", true,
		  "Programs use cuFile only to read files straight into the GPU's memory "
		  "(GPUDirect Storage)." },
		{ "nccl", true,
		  "Programs link NCCL and its extensions on every GPU, and use them only when "
		  "several GPUs work together." },
		{ "_C_mxfp8", false, in_torchao },
		{ "_C_cutlass", false, in_torchao },
	};

	for (size_t i = 0; i < FB_COUNT(parts); i++) {
		const char *rest = fb_after_prefix(without_lib(file_name), parts[i].name);

		if (rest && (strchr("._-", *rest) || fb_after_prefix(rest, "64_")))
			return &parts[i];
	}
	return NULL;
}

bool fb_is_add_on(const char *library_name)
{
	static const char *const prefixes[] = {
		"cudnn", "cudss", "cufile", "cupti",   "cusparseLt", "custatevec",   "cutensor",
		"cuvs",	 "nccl",  "nvcomp", "nvinfer", "nvjpeg2k",   "nvonnxparser", "nvshmem"
	};

	for (size_t i = 0; i < FB_COUNT(prefixes); i++)
		if (fb_after_prefix(without_lib(library_name), prefixes[i]))
			return true;
	return false;
}

bool fb_has_cuda_twin(const char *package_name)
{
	return fb_is_one_of(package_name, strlen(package_name),
			    "torch pytorch libtorch onnxruntime paddlepaddle mxnet xgboost ");
}
