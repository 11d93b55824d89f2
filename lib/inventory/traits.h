/* What a file is or does besides holding device code. A file with no sign of any has all zeros. */
#ifndef FB_TRAITS_H
#define FB_TRAITS_H

#include <stdbool.h>

#include "fatbin.h"

enum fb_compiler {
	FB_COMPILER_NONE,
	FB_COMPILER_NVRTC, /* libnvrtc, and libnvrtc-builtins, whose name has the version */
	FB_COMPILER_NVJITLINK,
	FB_COMPILER_PTXAS,
};

enum fb_compiler_use {
	FB_USES_NVRTC_PTX = 0x1,   /* nvrtcGetPTX */
	FB_USES_NVRTC_CUBIN = 0x2, /* nvrtcGetCUBIN */
	FB_USES_NVJITLINK = 0x4,
	FB_USES_NVRTC = 0x8, /* in any way: alone, it is not known what the file takes from it */
};

#define FB_SKETCH_SIZE 32

/* The smallest hashes of the names that a file exports, in rising order. */
struct fb_export_sketch {
	uint32_t count;
	uint32_t hashes[FB_SKETCH_SIZE];
};

struct fb_traits {
	enum fb_compiler compiler; /* the file is this compiler */
	uint32_t compiler_version; /* 12060 is 12.6; 0 if it is not known */
	unsigned compiler_use;	   /* bits of enum fb_compiler_use */
	bool embeds_vendor;	   /* it has one of NVIDIA's math libraries linked into it */
	bool rocm;		   /* built for AMD's GPUs */
	bool driver_stub; /* the toolkit's libcuda for linking, in which every call fails */
	struct fb_export_sketch exports; /* of files with device code only */
};

/* Whether two files export much the same names, as builds of the same code do. */
bool fb_exports_alike(const fatbin_file *a, const fatbin_file *b);

#endif
