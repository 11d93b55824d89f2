#ifndef FATINSPECT_DEMANGLE_H
#define FATINSPECT_DEMANGLE_H

/* The C++ name of a symbol, or a copy of the symbol if it has none. The caller frees it. */
char *demangle(const char *symbol);

#endif
