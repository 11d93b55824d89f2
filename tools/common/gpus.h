/* GPUs as the command lines of both programs name them. These exit on what they cannot read. */
#ifndef FATINSPECT_COMMON_GPUS_H
#define FATINSPECT_COMMON_GPUS_H

#include <fatbin.h>

#include "common/util.h"

/* A --gpu or a --machine. They keep the order in which they were given. */
struct gpu_source {
	bool is_file;
	char text[];
};

/* Each appends sources, which the caller frees. text may name several GPUs. */
void add_gpu_names(const char *text, struct list *sources);
void add_machine_file(const char *path, struct list *sources);

fatbin_machine *open_gpu_source(const struct gpu_source *source,
				const struct fatbin_machine_options *options);

/* The value of an option such as --jobs. */
unsigned read_count(const char *option, const char *text, unsigned most);

#endif
