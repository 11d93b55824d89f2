/* What is known about GPUs, libraries and errors. docs/rules.md has the sources. */
#ifndef FB_CATALOG_H
#define FB_CATALOG_H

#include "catalog/gpus.h"

/* "libtorch_cuda", "jit_cuda_stream" and "OpenMMCUDA" do; ICU's "libicudata" does not. */
bool fb_mentions_cuda(const char *name);

/* Such a file is often named after what it wraps, as "cuda.abi3.so" is. */
bool fb_is_python_module(const char *path);

/* What the name of a library says of it. */
enum fatbin_provider fb_library_provider(const char *name);

/* Whether it is one of NVIDIA's libraries, which choose among their kernels by GPU. */
bool fb_library_dispatches(const char *name);

/* Whether only PyTorch's builds for CUDA have it. */
bool fb_is_torch_library(const char *name);

/* Whether programs link it for all GPUs, and use it only on those that it supports. */
bool fb_library_is_guarded(const char *name);

/* The version in the name of a shared runtime, or 0. *exact tells whether the minor is real. */
uint32_t fb_library_runtime(const char *name, bool *exact);

/* The text of an error as the runtime prints it, or NULL. */
const char *fb_cuda_error_text(int code);

/* The number of an error in runtimes up to 10.0, or 0 if it is the same or did not exist. */
int fb_cuda_error_before_10_1(int code);

enum fb_cuda_error {
	FB_CUDA_UNKNOWN = -1,
	FB_CUDA_STUB = 34,
	FB_CUDA_OLD_DRIVER = 35,
	FB_CUDA_NO_DEVICE = 100,
	FB_CUDA_INVALID_IMAGE = 200,
	FB_CUDA_NO_IMAGE = 209,
	FB_CUDA_INVALID_PTX = 218,
	FB_CUDA_NEW_PTX = 222,
	FB_CUDA_JIT_DISABLED = 223,
	FB_CUDA_NO_SYMBOL = 500,
	FB_CUDA_DRIVER_MISMATCH = 803,
	FB_CUDA_COMPAT_UNSUPPORTED = 804,
};

#endif
