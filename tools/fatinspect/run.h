/* One run of the tool: the GPUs, and a record of each file. Reports are made from this alone. */
#ifndef FATINSPECT_RUN_H
#define FATINSPECT_RUN_H

#include "options.h"

/* Arguments for "%u.%u". */
#define DOTTED(cc) (unsigned)(cc) / 10, (unsigned)(cc) % 10
#define DOTTED_CUDA(version) (unsigned)(version) / 1000, (unsigned)(version) % 1000 / 10

#define CODE_KINDS (FATBIN_CODE_LTO + 1)

enum origin {
	ORIGIN_NAMED,
	ORIGIN_FOUND, /* in a directory, a package or a process */
	ORIGIN_NEEDED,
};

/* How a file fares on one of the GPUs in run.range. */
struct reach {
	enum fatbin_verdict verdict;
	uint32_t oldest_driver;
};

struct kernel_image {
	const char *arch; /* one of record.kernel_targets */
	size_t order;	  /* of its image in the file */
	size_t container;
	int64_t registers;
	int64_t shared_bytes;
	int64_t code_bytes;
};

struct kernel {
	char *symbol;
	char *name;
	struct kernel_image *images;
	size_t image_count;
	uint64_t code_bytes; /* of all its images */
	bool *missing_on;    /* by GPU */
};

/* The images of one target, and the verdicts in run.range if they were dropped. */
struct share {
	char *arch;
	uint64_t rank; /* orders the targets */
	uint64_t images;
	uint64_t stored;
	uint64_t unpacked;
	enum fatbin_verdict *without; /* FATBIN_VERDICT_NONE where nothing gets worse */
};

struct record {
	char *path;
	char *error;
	enum origin origin;
	bool missing; /* a CUDA library that could not be found */
	const struct record *needed_by;
	struct list not_found; /* names of other libraries */

	enum fatbin_format format;
	enum fatbin_runtime runtime_link;
	char *runtime;
	struct list targets[CODE_KINDS]; /* names, by enum fatbin_code */
	uint64_t code_bytes;

	struct list results; /* of const struct fatbin_result, by GPU; empty after an error */
	struct reach *reach;
	struct list kernels;
	struct list kernel_targets;
	struct list shares;
	/* These are kept as the JSON report has them, or are NULL. */
	json_t *containers;
	json_t *extracted;
	json_t *verify;
	json_t *gate_failures;
};

struct run {
	const struct options *options;
	unsigned jobs;
	struct list machines;
	struct list gpus;   /* of const struct fatbin_gpu: those that decide the exit status */
	struct list hidden; /* installed, but not shown by CUDA */
	struct list range;  /* the GPUs of "runs on", --sizes and --diff; else empty */
	const char *notice; /* why there is no live GPU */
	bool scanned;	    /* a directory, package or process was gone through */
	struct list records;
	struct list old_records; /* of --diff */
	bool reading_old;
	json_t *extracted_names;
	struct verifiers *verifiers;
};

/* gpus.c. Exits if a named GPU or a description cannot be understood. */
void choose_gpus(struct run *run);

/* record.c */
struct record *new_record(const char *path, enum origin origin);
void fail_record(struct record *record, const char *format, ...) PRINTF(2, 3);
void free_record(void *item);
void free_kernel(void *item);
void free_share(void *item);
bool has_code(const struct record *record);

/* Whether a file that the user did not name deserves a place in the report. */
bool is_notable(const struct record *record);

/* On a GPU of run.gpus, and on one of run.range. */
enum fatbin_verdict verdict_of(const struct record *record, size_t gpu);
struct reach reach_of(const struct record *record, size_t gpu);

static inline bool loads(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_NATIVE || verdict == FATBIN_VERDICT_JIT;
}

static inline bool breaks(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_FAILS || verdict == FATBIN_VERDICT_PARTIAL;
}

#endif
