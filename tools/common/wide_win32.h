/* Between UTF-8 and Windows' wide strings. The caller frees each result. */
#ifndef FATINSPECT_WIDE_H
#define FATINSPECT_WIDE_H

#include <windows.h>

#include "common/os.h"

#define MAX_LONG_PATH 32768

wchar_t *to_wide(const char *text);
char *to_utf8(const wchar_t *wide);

/* The \\?\ form of a path, which alone may exceed 260 characters. */
wchar_t *to_long_path(const char *path);

#endif
