/* libarchive gives names reliably as bytes on POSIX, and as wide text on Windows. */
#ifndef FATINSPECT_NAMES_H
#define FATINSPECT_NAMES_H

#include <archive.h>
#include <archive_entry.h>

void prepare_names(struct archive *archive);

/* A copy in UTF-8, or NULL if the entry has no such text. */
char *entry_text(struct archive_entry *entry, const char *(*bytes)(struct archive_entry *),
		 const wchar_t *(*wide)(struct archive_entry *));

#endif
