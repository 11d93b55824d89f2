#ifndef FATEDIT_OPTIONS_H
#define FATEDIT_OPTIONS_H

#include "request.h"

enum show {
	SHOW_REPORT,
	SHOW_HELP,
	SHOW_VERSION,
};

struct options {
	enum show show;
	struct request request; /* without its GPUs */
	struct list gpu_sources;
	const char *driver;
	const char *input;
	const char *output;
	bool keep_ptx;
	bool json;
};

/* Exits on a mistake. The options point into the arguments. */
void read_options(struct list *arguments, struct options *options);
void print_help(void);

#endif
