/* Synthetic files, for the targets and runtimes that no one toolkit can build. */
#ifndef BUILDER_H
#define BUILDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOB_CAPACITY 32768

struct blob {
	size_t size;
	uint8_t bytes[BLOB_CAPACITY];
};

/*
 * A list of containers is written "sm_80 compute_80@8.5 | sm_90a+zstd". The n-th has one kernel,
 * "kernelN". After '@' stands the ISA of PTX, or the toolkit of a cubin. The marks are:
 *   +zstd  compressed        +abi8   a cubin in the format of CUDA 13   +32  32-bit
 *   +empty without a kernel  +latin  PTX with a byte outside ASCII      +headless  PTX without
 * .version
 */
struct recipe {
	const char *units; /* containers in .nv_fatbin */
	const char *data;  /* containers among the constants */
	const char *soname;
	const char *needs; /* a shared library; ELF only */
	const char *runpath;
	uint32_t static_runtimes[2]; /* the constants that version functions in its code return */
	const char *constant;	     /* a string among the constants */
	bool windows;
};

/* The string by which a static runtime is known. */
#define RUNTIME_MARK "CUDA driver version is insufficient for CUDA runtime version"
#define STATIC_RUNTIME(version) .static_runtimes = { version }, .constant = RUNTIME_MARK

/* Makes an x86-64 ELF library or PE program. */
void build_host(const struct recipe *recipe, struct blob *out);

#endif
