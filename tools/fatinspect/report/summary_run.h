#ifndef FATINSPECT_SUMMARY_RUN_H
#define FATINSPECT_SUMMARY_RUN_H

#include "report/outline.h"

/* With --run: how the command ended, and what the driver refused. Otherwise it adds no row. */
void outline_run(struct outline *outline, const json_t *root);

#endif
