/* A Python environment with one of each kind of part. */
#ifndef ENVIRONMENT_H
#define ENVIRONMENT_H

/* Writes it below the scratch directory, and returns its path. */
const char *write_environment(const char *name);

#endif
