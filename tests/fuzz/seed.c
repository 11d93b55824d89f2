/* Saves the payloads of the named files in the current directory, as seeds in their own right. */
#include <stdio.h>
#include <stdlib.h>

#include "answer.h"

static void save_payload(const fatbin_file *file, size_t index, unsigned number)
{
	const struct fatbin_image *image = fatbin_file_image(file, 0, index);
	size_t size = (size_t)image->size;
	void *payload = malloc(size);
	char name[64];
	FILE *out;

	REQUIRE(payload && fatbin_image_read(file, 0, index, payload, size, NULL) == FATBIN_OK);
	snprintf(name, sizeof(name), "%u.%s", number, image->target->name);
	out = fopen(name, "wb");
	REQUIRE(out && fwrite(payload, 1, size, out) == size && fclose(out) == 0);
	free(payload);
}

int main(int argc, char **argv)
{
	unsigned number = 0;

	for (int i = 1; i < argc; i++) {
		fatbin_file *file;

		REQUIRE(fatbin_open(argv[i], NULL, &file, NULL) == FATBIN_OK);
		for (size_t k = 0; fatbin_file_image(file, 0, k); k++)
			save_payload(file, k, number++);
		fatbin_close(file);
	}
	return 0;
}
