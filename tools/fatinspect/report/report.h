/* The reports. They decide nothing. */
#ifndef FATINSPECT_REPORT_H
#define FATINSPECT_REPORT_H

#include "common/output.h"
#include "conclusion.h"

#define MISSING_REASON "This CUDA library was not found, so its code could not be checked."
#define MISSING_ADVICE                                                                             \
	"Install it, or put its directory on the library path (LD_LIBRARY_PATH, or PATH on "       \
	"Windows)."

void print_json(const struct run *run, const struct conclusion *conclusion);
void print_text(const struct run *run, const struct conclusion *conclusion);

/* files.c: what each file holds. */
const char *label_of(const struct record *record);
size_t label_width(const struct run *run, bool as_tree);
void print_label(const struct record *record, size_t width, bool as_tree);
void print_inventory(const struct run *run);
void print_unfound(const struct run *run);

/* verdicts.c: how the files fare on the GPUs. */
void print_verdict(enum fatbin_verdict verdict, size_t width);
void print_gpu(const struct run *run, size_t index);
void print_verdicts(const struct run *run);
void print_problems(const struct run *run);
void print_matrix(const struct run *run);
void print_summary(const struct run *run, const struct conclusion *conclusion);

/* range.c: the GPUs that the files run on, when none is at hand. */
void print_range(const struct run *run);

/* Appends "Turing 7.5, Ampere 8.0 8.6" for a JSON list of compute capabilities. */
void append_generations(const struct run *run, const json_t *ccs, char **text);

/* contents.c */
void print_containers(const struct run *run, const struct record *record);
void print_kernels(const struct run *run, const struct record *record);
void print_largest_kernels(const struct run *run);
void print_sizes(const json_t *sizes);

/* checks.c */
void print_gate(const json_t *gate);
void print_diff(const struct run *run, const json_t *diff);
void print_verification(const struct run *run);
void print_extraction(const struct run *run);

static inline const char *string_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline unsigned long long number_in(const json_t *object, const char *key)
{
	return (unsigned long long)json_integer_value(json_object_get(object, key));
}

static inline const char *plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

#endif
