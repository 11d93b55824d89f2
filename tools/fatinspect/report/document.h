/* The one report of a run, from which text, JSON and HTML are rendered. */
#ifndef FATINSPECT_DOCUMENT_H
#define FATINSPECT_DOCUMENT_H

#include "common/util.h"

/* Lists of a file that can be very long. Their items are made one at a time. */
enum long_list {
	LIST_CONTAINERS,
	LIST_KERNELS,
};

struct document {
	/* As docs/report.schema.json describes it, but each long list is an empty array. */
	json_t *root;
	/* A new reference to an item of a list of root["files"][file]; NULL past the end. */
	json_t *(*item)(const struct document *document, enum long_list list, size_t file,
			size_t index);
	const void *source; /* for item() */
};

/* What the command line says about the form of a report. */
struct style {
	bool verbose;
	bool all_files;
	bool no_dependencies;
};

void render_json(const struct document *document);
void render_text(const struct document *document, const struct style *style);
void render_html(const struct document *document);

#endif
