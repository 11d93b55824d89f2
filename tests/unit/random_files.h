/* Seeded random files and situations, for tests of properties. */
#ifndef RANDOM_FILES_H
#define RANDOM_FILES_H

#include "support.h"

#define MAX_RANDOM_UNITS 8
#define MAX_RANDOM_IMAGES 8

/* A number below limit. The same seed gives the same numbers on every system. */
unsigned draw(uint64_t *seed, unsigned limit);

struct random_image {
	uint32_t cc;
	char suffix;
	bool ptx;
	uint32_t toolkit; /* that made it, as 12040 */
};

struct random_unit {
	struct random_image images[MAX_RANDOM_IMAGES];
	size_t image_count;
	bool zstd;
};

struct random_file {
	struct random_unit units[MAX_RANDOM_UNITS];
	size_t unit_count;
	uint32_t runtime; /* 0 if it has none */
	bool windows;
	bool vendor;  /* it is named as one of NVIDIA's libraries */
	bool in_data; /* its containers lie among the constants */
};

/* Units that mostly share one list of targets which their toolkit knows, and some that do not. */
struct random_file draw_file(uint64_t *seed);

/* The recipe's strings are valid until the next call. */
struct recipe recipe_of(const struct random_file *file);

/* Takes out the images of a target, and the units that are left with none. */
void drop_target(struct random_file *file, const char *name);

/* Writes its target as snprintf() would. */
int name_image(const struct random_image *image, char *out, size_t size);

struct situation {
	char gpu[8];
	char driver[16]; /* "" for the newest that supports the GPU */
	uint32_t cc;
	enum fatbin_jit jit;
	uint64_t flags;
};

struct situation draw_situation(uint64_t *seed);
void set_driver_level(struct situation *situation, uint32_t level);

/* The CUDA level before another, or 0. */
uint32_t level_before(uint32_t level);

/* The caller frees the machine. */
fatbin_machine *machine_of(const struct situation *situation);

/* A bit for each cause. */
uint32_t causes_in(const struct fatbin_result *result);

/* Does what a remedy says. Returns false for one that a test cannot carry out. */
bool apply_remedy(const struct fatbin_remedy *remedy, struct random_file *file,
		  struct situation *situation);

#endif
