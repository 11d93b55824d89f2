/* What the input is, and where the output may go. */
#ifndef FATEDIT_PATHS_H
#define FATEDIT_PATHS_H

#include "trouble.h"

enum input_kind {
	INPUT_FILE,
	INPUT_DIRECTORY,
	INPUT_WHEEL,
};

bool classify_input(const char *input, enum input_kind *kind, struct trouble *trouble);

/* The path to write, which the caller frees, or NULL if that would harm anything. */
char *choose_output(const char *input, enum input_kind kind, const char *wanted, bool overwrite,
		    struct trouble *trouble);

#endif
