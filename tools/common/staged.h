/*
 * An output file that appears whole or not at all. Threads may stage files at once. After a
 * failure, os_error() says why.
 */
#ifndef FATINSPECT_STAGED_H
#define FATINSPECT_STAGED_H

#include "common/os.h"

struct staged_file {
	os_file file; /* open for reading and writing */
	char *path;
	char *temporary; /* its name meanwhile, or NULL if it needs none */
};

enum staged_flag {
	STAGED_REPLACE = 1, /* a file or link of that name gives way; a link is never followed */
	STAGED_DURABLE = 2, /* the bytes reach the disk before the name does */
};

/*
 * Starts a file that is to be called path. Where the file system allows it, a process that is
 * killed leaves nothing. After success, call exactly one of the two functions below.
 */
bool staged_open(struct staged_file *staged, const char *path);

/* Gives the file its name and closes it. After a failure it is discarded. */
bool staged_publish(struct staged_file *staged, unsigned flags);

/* Leaves os_error() as it is. */
void staged_discard(struct staged_file *staged);

#endif
