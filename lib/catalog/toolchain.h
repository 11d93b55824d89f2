/* NVIDIA's compilers and tools, and the names by which a program reaches them and the driver. */
#ifndef FB_TOOLCHAIN_H
#define FB_TOOLCHAIN_H

#include <stdbool.h>
#include <stdint.h>

enum fb_compiler {
	FB_COMPILER_NONE,
	FB_COMPILER_NVRTC, /* libnvrtc, and libnvrtc-builtins, whose name has the version */
	FB_COMPILER_NVJITLINK,
	FB_COMPILER_PTXAS,
};

/* The compiler that a file of this name would be. *version is set only if the name tells it. */
enum fb_compiler fb_compiler_named(const char *name, uint32_t *version);

/* Whether it is a compiler, a profiler or a part of the driver, whose code no program loads. */
bool fb_keeps_templates(const char *name);

/* What the use of a function or library says of a file. */
enum fb_sign {
	FB_USES_NVRTC_PTX = 0x1,   /* nvrtcGetPTX */
	FB_USES_NVRTC_CUBIN = 0x2, /* nvrtcGetCUBIN */
	FB_USES_NVJITLINK = 0x4,
	FB_USES_NVRTC = 0x8, /* in any way: alone, it is not known what the file takes from it */
	FB_USES_COMPILERS = 0xf,
	FB_USES_DRIVER = 0x10,
	FB_USES_DLOPEN = 0x20, /* so the names among its constants may be used too */
	FB_USES_ROCM = 0x40,
};

/* The bits of enum fb_sign for the name of a function or a library, or for text that starts so. */
unsigned fb_signs_of(const char *name);

/* The index-th function that tells one of NVIDIA's math libraries, or NULL. */
const char *fb_vendor_entry_point(unsigned index);

#endif
