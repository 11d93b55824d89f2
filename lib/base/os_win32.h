/* Names as Windows wants them, for the files that call it. */
#ifndef FB_OS_WIN32_H
#define FB_OS_WIN32_H

#include <stdbool.h>
#include <wchar.h>

#define FB_MAX_LONG_PATH 32768

/* length is -1 for a string with a NUL. The caller frees the result; NULL if memory ran out. */
char *fb_to_utf8(const wchar_t *wide, int length);

/* Only the \\?\ form of a path may exceed 260 characters. Both buffers hold FB_MAX_LONG_PATH. */
bool fb_to_long_path(const char *path, wchar_t *out, wchar_t *scratch);

#endif
