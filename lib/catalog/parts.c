#include "catalog/parts.h"

#include <string.h>

#include "base/bytes.h"
#include "base/path.h"

const char *fb_optional_library(const char *file_name)
{
	static const char *const libraries[][2] = {
		{ "cusparseLt",
		  "PyTorch links cuSPARSELt on every GPU, and uses it only for sparse "
		  "matrices on the GPUs that it supports." },
		{ "nvshmem_host", "PyTorch and JAX link NVSHMEM on every GPU, and use it only when "
				  "several GPUs share memory." },
		{ "torch_nvshmem", "PyTorch links it on every GPU, and uses it only when several "
				   "GPUs share memory." },
		{ "cufile", "Programs use cuFile only to read files straight into the GPU's memory "
			    "(GPUDirect Storage)." },
	};
	const char *stem = fb_after_prefix(file_name, "lib") ? file_name + 3 : file_name;

	for (size_t i = 0; i < FB_COUNT(libraries); i++) {
		const char *rest = fb_after_prefix(stem, libraries[i][0]);

		if (rest &&
		    (!*rest || *rest == '.' || *rest == '-' || fb_after_prefix(rest, "64_")))
			return libraries[i][1];
	}
	return NULL;
}

bool fb_has_cuda_twin(const char *package_name)
{
	return fb_is_one_of(package_name, strlen(package_name),
			    "torch pytorch libtorch onnxruntime paddlepaddle mxnet xgboost ");
}
