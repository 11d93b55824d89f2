/* Where the loaders of Linux and Windows look for a library. */
#ifndef FATINSPECT_LOADER_H
#define FATINSPECT_LOADER_H

#include "run.h"

/* A file in the tree of dependencies. */
struct node {
	char *path;
	char *origin; /* the directory that $ORIGIN stands for */
	fatbin_file *file;
	struct record *record;
	struct node *parent;
	struct list children;
	bool is_system; /* a DLL of Windows' own, whose needs are not followed */
	bool shown;
};

/* What the searches for one program share. */
struct loader {
	const struct node *root;
	struct list system_directories;
	struct list variable_directories; /* of LD_LIBRARY_PATH or PATH */
	json_t *listings;		  /* for DLLs: from directory to lower-case name to name */
};

void start_elf_loader(struct loader *loader);
void start_pe_loader(struct loader *loader);

/* These add the paths that the loader would try for an import of node, in its order. */
void elf_candidates(const struct loader *loader, const struct node *node,
		    const struct fatbin_import *import, struct list *paths);
void pe_candidates(const struct loader *loader, const struct node *node,
		   const struct fatbin_import *import, struct list *paths);

/* Whether Windows or Microsoft's runtimes bring a DLL. name is in lower case. */
bool is_system_dll(const char *name);

#endif
