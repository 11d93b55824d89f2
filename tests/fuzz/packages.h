#ifndef PACKAGES_H
#define PACKAGES_H

#include <stddef.h>
#include <stdint.h>

/* Unpacks the bytes as a package, and aborts if a promise of unpack.h is broken. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
