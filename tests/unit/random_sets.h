/* Seeded random products of several files, which are written to disk and read as a set. */
#ifndef RANDOM_SETS_H
#define RANDOM_SETS_H

#include "random_files.h"

#define MAX_RANDOM_MEMBERS 6

enum shape {
	SHAPE_PROGRAM,	 /* the first member is named, and each links the next */
	SHAPE_DIRECTORY, /* of plug-ins, some of them builds of the same code */
	SHAPE_PACKAGE,	 /* the same, with a list of its files as pip leaves it */
	SHAPES
};

struct random_member {
	const char *name;
	struct random_file file;
};

struct random_set {
	enum shape shape;
	struct random_member members[MAX_RANDOM_MEMBERS];
	size_t count;
};

struct random_set draw_set(uint64_t *seed);

/* Replaces the content of a directory below SCRATCH with the files. The caller frees the set. */
fatbin_set *write_set(const struct random_set *product, const char *directory);

/* The place in the product of a member of its set. */
size_t place_of(const struct random_set *product, const struct fatbin_member *member);

void print_set(const struct random_set *product);

#endif
