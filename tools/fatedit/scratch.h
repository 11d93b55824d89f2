/* A directory for work in progress, which a second process removes however this one ends. */
#ifndef FATEDIT_SCRATCH_H
#define FATEDIT_SCRATCH_H

#include <sys/types.h>

#include "trouble.h"

struct scratch {
	char *path;
	pid_t cleaner;
	int lifeline; /* the cleaner starts once this pipe is closed */
};

/* A NULL parent is the directory for temporary files. Call it while no other thread is at work. */
bool scratch_make(struct scratch *scratch, const char *parent, struct trouble *trouble);

/* Removes the directory, unless it was renamed. Take the last one that was made first. */
void scratch_remove(struct scratch *scratch);

#endif
