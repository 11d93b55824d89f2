/* What is known about architectures, CUDA releases and products. docs/rules.md has the sources. */
#ifndef FB_CATALOG_H
#define FB_CATALOG_H

#include "base/error.h"

#define FB_CUDA(major, minor) (1000U * (major) + 10U * (minor))

/* Arguments for "%u.%u". */
#define FB_DOTTED(cc_or_isa) (unsigned)(cc_or_isa) / 10, (unsigned)(cc_or_isa) % 10
#define FB_DOTTED_CUDA(version) (unsigned)(version) / 1000, (unsigned)(version) % 1000 / 10

enum fb_board {
	FB_BOARD_ORDINARY,
	FB_BOARD_TEGRA,
	FB_BOARD_NONE, /* a compiler target that no product reports */
};

struct fb_architecture {
	const char *name;
	uint32_t cc;
	uint32_t cores_per_sm;
	enum fb_board board;
	uint32_t first_isa;	/* of the first driver that knows it */
	uint32_t first_toolkit; /* the latest, where sources disagree */
	uint32_t last_toolkit;	/* 0 while it is supported */
	uint32_t last_driver;	/* a CUDA level; 0 while it is supported */
};

const struct fb_architecture *fb_architecture_at(size_t index);
const struct fb_architecture *fb_architecture(uint32_t cc);

#define FB_LARGEST_CC 400

/* Whether a compute capability exists, or may come to. */
bool fb_cc_plausible(uint32_t cc);

/* A CUDA level, and the first drivers that report it. */
struct fb_release {
	uint32_t cuda;
	uint32_t ptx_isa;
	uint32_t branch;
	const char *linux_driver;
	const char *windows_driver;
};

const struct fb_release *fb_release_at(size_t index);
const struct fb_release *fb_newest_release(void);

/* The newest release that is not above a level; the oldest of all if there is none. */
const struct fb_release *fb_release(uint32_t cuda);

/* The first release that reads a PTX ISA, or NULL if it is newer than the table. */
const struct fb_release *fb_release_for_isa(uint32_t ptx_isa);

/* The level of the driver that a runtime needs. */
uint32_t fb_driver_for_runtime(uint32_t runtime);

struct fb_driver {
	uint32_t cuda;
	char version[24]; /* "" if only the level is known */
};

/* Reads a CUDA level ("12.4") or a driver version ("550.54.14", "31.0.15.5222"). */
fb_status fb_parse_driver(const char *text, struct fb_driver *driver, struct fatbin_error *error);

/* Reads "8.6", "8,6" or "86". Returns what follows, or NULL. */
const char *fb_read_cc(const char *text, uint32_t *cc);

#define FB_MAX_PRODUCT_CCS 3

/* A name with several compute capabilities was sold with several chips. */
struct fb_product {
	const char *name;
	uint8_t cc[FB_MAX_PRODUCT_CCS];
};

const struct fb_product *fb_product_at(size_t index);

/*
 * Finds the GPU that a number, product or architecture stands for. *name is the product's proper
 * name, or "". Text that ends in "..." was cut short by nvidia-smi.
 */
fb_status fb_find_gpu(const char *text, uint32_t *cc, const char **name,
		      struct fatbin_error *error);

/* What the name of a library says of it. */
enum fatbin_provider fb_library_provider(const char *name);

/* Whether it is one of NVIDIA's libraries, which choose among their kernels by GPU. */
bool fb_library_dispatches(const char *name);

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
