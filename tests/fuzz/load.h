#ifndef LOAD_H
#define LOAD_H

#include <stddef.h>
#include <stdint.h>

/* Reads a file into a block of just its size, so that ASan sees any overrun. The caller frees it.
 */
uint8_t *load_file(const char *path, size_t *size);

#endif
