/* What the records amount to. The reports only word this. */
#ifndef FATINSPECT_CONCLUSION_H
#define FATINSPECT_CONCLUSION_H

#include "run.h"

struct conclusion {
	enum fatbin_verdict *verdicts; /* by GPU */
	/* As the JSON report has them; NULL unless they were asked for. */
	json_t *gate;
	json_t *sizes;
	json_t *diff;
	enum exit_status status;
};

void conclude(const struct run *run, struct conclusion *conclusion);
void release_conclusion(struct conclusion *conclusion);

/* How all of some records together fare on a GPU of run.range. */
struct reach joint_reach(const struct list *records, size_t gpu);

/* The stored device code of the named paths. */
uint64_t code_bytes_of(const struct list *records);
bool any_code(const struct list *records);

/* totals.c */
json_t *total_sizes(const struct run *run);
json_t *compare_releases(const struct run *run);

json_t *json_cc(uint32_t cc);
json_t *json_cuda(uint32_t version);

#endif
