/* The long lists of the text report, which are printed as they are read. */
#ifndef FATINSPECT_LISTINGS_H
#define FATINSPECT_LISTINGS_H

#include "report/document.h"

/* Those of --images and --kernels. With sizes, only the largest kernels are listed. */
void print_file_lists(const struct document *document, bool with_sizes);
void print_largest_kernels_list(const struct document *document);
void print_sizes_list(const json_t *root);
void print_extraction_count(const json_t *root);

/* The stored bytes of the largest target of "sizes", and at least 1. */
unsigned long long largest_share(const json_t *sizes);

/* What dropping a target of "sizes" would do. The caller frees it. */
char *effect_of_dropping(const json_t *target);

#endif
