#include "load.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "answer.h"

uint8_t *load_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "rb");
	struct stat status;
	uint8_t *data;

	if (!file)
		perror(path);
	REQUIRE(file && fstat(fileno(file), &status) == 0);
	*size = (size_t)status.st_size;
	data = malloc(*size ? *size : 1);
	REQUIRE(data && fread(data, 1, *size, file) == *size);
	fclose(file);
	return data;
}
