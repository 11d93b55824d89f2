/* From what the user named to the files that are inspected. Each function adds to records. */
#ifndef FATINSPECT_FIND_H
#define FATINSPECT_FIND_H

#include "common/os.h"
#include "run.h"

/* inputs.c */
void inspect_inputs(struct run *run, const struct list *paths, uint32_t pid, struct list *records);

/* Inspects a binary or a package that was found on disk, and whose name in the report is shown. */
void inspect_found_file(struct run *run, const char *path, const char *shown, struct list *records);

/* Inspects and closes what opening a found file gave, or records the error. */
void record_found(struct run *run, fatbin_file *file, const struct fatbin_error *error,
		  const char *shown, struct list *records);
void record_failure(const char *shown, const char *cause, struct list *records);

/* The same, with the system's last error as the cause. */
void record_system_failure(const char *shown, const char *action, struct list *records);

/* tree.c. seen holds the identities of the files that are reported already. */
void inspect_tree(struct run *run, const char *root, json_t *seen, struct list *records);

/* package.c. Returns false if the file is no package. */
bool has_package_ending(const char *name);

/* Checkpoints and test data also end in .tar or .zip; a wheel that is none is a failed download. */
bool must_be_package(const char *name);
#define NOT_A_PACKAGE "named like a package, but it is empty or something else"

bool inspect_package(struct run *run, const char *path, const char *shown, struct list *records);
void inspect_image_directory(struct run *run, const char *path, struct list *records);

/* dependencies.c. Adds what the file of root needs, less the files in seen, and closes it. */
void inspect_dependencies(struct run *run, struct record *root, fatbin_file *file, json_t *seen,
			  struct list *records);

#endif
