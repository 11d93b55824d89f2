/* What output.c asks of the terminal, besides os.h. */
#ifndef FATINSPECT_CONSOLE_H
#define FATINSPECT_CONSOLE_H

#include <stdio.h>

/* 0 if the stream is no terminal. */
size_t console_columns(FILE *stream);

/* Opens a file for writing, which child processes do not inherit. NULL on failure. */
FILE *console_open_file(const char *path);

#endif
