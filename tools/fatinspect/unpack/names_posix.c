#include "unpack/names.h"

#include "common/util.h"

void prepare_names(struct archive *archive)
{
	(void)archive;
}

char *entry_text(struct archive_entry *entry, const char *(*bytes)(struct archive_entry *),
		 const wchar_t *(*wide)(struct archive_entry *))
{
	(void)wide;
	return bytes(entry) ? copy_of(bytes(entry)) : NULL;
}
