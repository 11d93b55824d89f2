/* The long lists of the text report, which are printed as they are read. */
#ifndef FATINSPECT_LISTINGS_H
#define FATINSPECT_LISTINGS_H

#include "report/document.h"

void print_containers_list(const struct document *document, size_t file);
void print_kernels_list(const struct document *document, size_t file);
void print_largest_kernels_list(const struct document *document);
void print_sizes_list(const json_t *root);

/* What dropping a target of "sizes" would do. The caller frees it. */
char *effect_of_dropping(const json_t *target);

#endif
