/* What no structure shows about the parts of packages. docs/packages.md has the sources. */
#ifndef FB_PARTS_H
#define FB_PARTS_H

#include <stdbool.h>

/* For a library that programs link on every GPU and use on some: why that is known. Else NULL. */
const char *fb_optional_library(const char *file_name);

/* Whether a package's name is one under which builds both with and without CUDA are published. */
bool fb_has_cuda_twin(const char *package_name);

#endif
