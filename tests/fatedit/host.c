/*
 * Stands in for a CUDA program. It prints the container that each wrapper points at, as the runtime
 * would read it, after using the parts of the file that lie around the containers.
 */
#include <execinfo.h>
#include <stdint.h>
#include <stdio.h>

struct wrapper {
	uint32_t magic;
	uint32_t version;
	const uint64_t *container;
	const void *inputs;
};

extern const struct wrapper first_wrapper[], end_of_wrappers[];

int print_container(const uint64_t *container);
int print_containers(void);

static _Thread_local int calls = 1;
static char zeros[70000];

int print_container(const uint64_t *container)
{
	return fwrite(container, 16 + container[1], 1, stdout) == 1 && calls++;
}

int print_containers(void)
{
	void *frames[8];

	/* The tables for unwinding follow the containers in the same segment. */
	if (backtrace(frames, 8) < 3)
		return 1;
	for (const struct wrapper *wrapper = first_wrapper; wrapper != end_of_wrappers; wrapper++)
		if (!print_container(wrapper->container) || zeros[sizeof(zeros) - (size_t)calls]++)
			return 1;
	return 0;
}
