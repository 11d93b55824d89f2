/* Runs the package fuzzer without libFuzzer, on the named files and on cuts of them. */
#include <stdio.h>
#include <stdlib.h>

#include "load.h"
#include "packages.h"

#define CUTS 16

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		size_t size;
		uint8_t *data = load_file(argv[i], &size);

		for (size_t k = 1; k <= CUTS; k++)
			LLVMFuzzerTestOneInput(data, size * k / CUTS);
		free(data);
	}
	printf("replayed %d packages\n", argc - 1);
	return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
