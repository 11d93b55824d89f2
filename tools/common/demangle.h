#ifndef FATINSPECT_DEMANGLE_H
#define FATINSPECT_DEMANGLE_H

#include <stddef.h>

/* The C++ name of a symbol, or a copy of the symbol if it has none. The caller frees it. */
char *demangle(const char *symbol);

/* The same in at most so many bytes: parameters go first, then the arguments of templates. */
char *short_source_name(const char *symbol, size_t longest);

#endif
