/* What the property tests share. They run from the root of the repository. */
#ifndef PROPERTY_H
#define PROPERTY_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../fuzz/answer.h"
#include "../fuzz/load.h"
#include "base/caps.h"

#define BUILT "tests/fixtures/built/"

/* Each runs one group of tests, and returns how many failed. */
int test_allocation(void);
int test_cost(void);
int test_cuts(void);
int test_dependencies(void);
int test_limits(void);
int test_names(void);
int test_refusals(void);
int test_searches(void);
int test_shortcuts(void);
int test_shrinking(void);
int test_traits(void);
int test_zeros(void);

/* main.c. Visits the paths that match a pattern, of which there must be some. */
void for_each_path(const char *pattern, void (*visit)(const char *path));
/* Visits the built programs, hosts and containers, and their payloads as files. */
void for_each_fixture(void (*visit)(const char *path));
/* The path stays valid until the next call. */
const char *scratch_path(const char *name);
const char *save_bytes(const char *name, const void *data, size_t size);

/* hooks.c: the linker sends the library's allocations, reads and unpacking through these. */
extern struct hooks {
	size_t allocations;
	size_t failing_allocation; /* counted from 1; 0 for none */
	bool keep_failing;
	long live_blocks;
	size_t reads;
	uint64_t bytes_read;
	uint64_t bytes_unpacked;
	size_t shrinking_read; /* before this read, shrinking_path is cut to shrunk_size */
	const char *shrinking_path;
	size_t shrunk_size;
	bool files_are_cold;
	size_t prefetch_count;
	struct {
		uint64_t start;
		uint64_t end;
	} prefetched[256];
} hooks;

/* child.c: runs a job on a path in a child process, under caps on memory and processor time. */
typedef enum fatbin_status job(const char *path, struct fatbin_error *error);
struct fatbin_error run_capped(job *run, const char *path);
job open_job;
job kernels_job;
job description_job;

#endif
