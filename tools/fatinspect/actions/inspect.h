/* From an open file to its record. */
#ifndef FATINSPECT_INSPECT_H
#define FATINSPECT_INSPECT_H

#include "run.h"

struct fatbin_open_options open_options(const struct run *run, enum origin origin,
					const char *name);
struct fatbin_check_options check_options(const struct run *run);

/* Records all that the options ask of a file; or, if file is NULL, why it could not be opened. */
struct record *make_record(struct run *run, const fatbin_file *file,
			   const struct fatbin_error *open_error, const char *path,
			   enum origin origin);

/* Whether make_record() uses all the threads itself, so that files must go one at a time. */
bool works_on_payloads(const struct options *options);

/* A JSON string that is valid whatever the bytes are; null for NULL. */
json_t *json_text(const char *text);

/* A figure, or null for the library's -1. */
json_t *json_stated(int64_t figure);

/* The parts of make_record(). Each returns false after setting the error. */
bool list_containers(const struct run *run, const fatbin_file *file, struct record *record,
		     struct fatbin_error *error);
bool check_required(const struct run *run, const fatbin_file *file, struct record *record,
		    struct fatbin_error *error);
bool measure_shares(const struct run *run, const fatbin_file *file, struct record *record,
		    struct fatbin_error *error);
bool list_kernels(const struct run *run, const fatbin_file *file, struct record *record,
		  struct fatbin_error *error);
bool extract_images(struct run *run, const fatbin_file *file, struct record *record,
		    struct fatbin_error *error);
bool verify_containers(struct run *run, const fatbin_file *file, struct record *record,
		       struct fatbin_error *error);

void add_gate_failure(json_t *failures, const char *path, const char *kind, const char *arch,
		      const char *format, ...) PRINTF(5, 6);

/* payloads.c: work on each image that --arch admits, on all threads and in bounded memory. */
struct payload {
	size_t container;
	size_t index;
	size_t order; /* among the admitted ones */
	const struct fatbin_image *image;
};

typedef bool payload_task(const struct payload *payload, void *context, struct fatbin_error *error);

/* The caller frees the array. */
struct payload *choose_payloads(const struct run *run, const fatbin_file *file, size_t *count);
bool for_each_payload(const struct run *run, const struct payload *payloads, size_t count,
		      payload_task *task, void *context, struct fatbin_error *error);

/* verify.c and verify_child.c */
#define VERIFY_CHILD_OPTION "--verify-child="
int run_verify_child(const char *ordinal);
void stop_verifiers(struct run *run);

#endif
