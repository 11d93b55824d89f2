/* What is known about architectures, CUDA releases and products. docs/rules.md has the sources. */
#ifndef FB_GPUS_H
#define FB_GPUS_H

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

enum fb_trait {
	FB_DATA_CENTRE = 1,
	FB_ARM_HOST = 2, /* sold only with an Arm processor */
	FB_NOTEBOOK = 4, /* marked up to Maxwell, whose notebook GPUs have names of their own */
};

/* A name with several compute capabilities was sold with several chips. */
struct fb_product {
	const char *name;
	uint8_t cc[FB_MAX_PRODUCT_CCS];
	uint8_t traits; /* beyond those that follow from its compute capability */
};

const struct fb_product *fb_product_at(size_t index);

/*
 * Finds the GPU that a number, product or architecture stands for. *name is the product's proper
 * name, or "". Text that ends in "..." was cut short by nvidia-smi.
 */
fb_status fb_find_gpu(const char *text, uint32_t *cc, const char **name,
		      struct fatbin_error *error);

/* The enum fb_trait values of a GPU, from its compute capability and its name, which may be "". */
unsigned fb_gpu_traits(const char *name, uint32_t cc);

/* Whether NVIDIA's cuda-compat package works with a GPU on its system. */
bool fb_is_forward_compatible(const struct fatbin_gpu *gpu);

/*
 * The level of the last driver for a GPU, or 0 while it is supported. windows_code stands in for
 * the GPU's system where that is not known.
 */
uint32_t fb_last_driver(const struct fatbin_gpu *gpu, bool windows_code);

/* The last level to which cuda-compat lifts a GPU that it works with, or 0 if none is known. */
uint32_t fb_last_compat(const struct fatbin_gpu *gpu);

#endif
