#include "unpack/readers.h"

char *tidy_name(const char *name, size_t length)
{
	const char *end = name + length;
	char *copy;

	while (name < end && (*name == '/' || (*name == '.' && end - name > 1 && name[1] == '/')))
		name++;
	while (end > name && end[-1] == '/')
		end--;
	copy = zeroed((size_t)(end - name) + 1, 1);
	return memcpy(copy, name, (size_t)(end - name));
}

void free_entry(void *entry)
{
	free(((struct entry *)entry)->name);
	free(((struct entry *)entry)->target);
	free(entry);
}
