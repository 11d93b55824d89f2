/* Directories. The walk is sequential, so that it always picks the same name for a file. */
#include "common/output.h"
#include "common/parallel.h"
#include "find/find.h"
#include "actions/inspect.h"

struct walk {
	struct run *run;
	json_t *seen;
	size_t root_length;
	bool is_system_image;
	struct list directories; /* yet to be listed, from next on */
	size_t next;
	struct list links; /* followed last, so that real names win */
	struct list files;
	struct list *found; /* records, by file */
	struct list *records;
};

static bool has_file(const char *directory, const char *name)
{
	char *path = join_path(directory, name);
	struct os_status status = os_status(path);

	free(path);
	return status.kind == OS_FILE || status.is_link;
}

/* In an unpacked image, an absolute link means a file of the image and not one of this machine. */
static bool is_system_image(const char *root)
{
	char *real = os_real_path(root);
	bool foreign = strcmp(real, "/") != 0 && has_file(root, "etc/os-release");

	free(real);
	return foreign;
}

/* Takes over path. */
static void visit(struct walk *walk, char *path, bool follow)
{
	struct os_status status = os_status(path);
	struct list *queue = NULL;

	if (status.is_link && !follow) {
		if (!walk->is_system_image || !os_link_is_absolute(path))
			queue = &walk->links;
	} else if (status.kind == OS_UNREADABLE) {
		record_system_failure(path, "open", walk->records);
	} else if (status.kind == OS_FILE || status.kind == OS_DIRECTORY) {
		if (map_add(walk->seen, status.identity))
			queue = status.kind == OS_FILE ? &walk->files : &walk->directories;
	}
	if (queue)
		list_add(queue, path);
	else
		free(path);
}

/* Takes over path. A link must not bring back what was left out. */
static void exclude(const struct walk *walk, char *path)
{
	struct os_status status = os_status(path);

	if (status.kind == OS_DIRECTORY && !status.is_link)
		map_add(walk->seen, status.identity);
	free(path);
}

static bool has_name(const struct list *sorted, const char *name)
{
	return sorted->count &&
	       bsearch(&name, sorted->items, sorted->count, sizeof(void *), compare_strings);
}

static void list_directory(struct walk *walk, const char *directory)
{
	struct list names = { 0 };

	show_progress("%llu files found", (unsigned long long)walk->files.count);
	if (!os_list_directory(directory, &names))
		record_system_failure(directory, "list", walk->records);
	list_sort(&names, compare_strings);
	if (has_name(&names, "oci-layout") && has_name(&names, "index.json")) {
		inspect_image_directory(walk->run, directory, walk->records);
		list_clear(&names, free);
	}
	for (size_t i = 0; i < names.count; i++) {
		char *path = join_path(directory, names.items[i]);

		if (is_excluded(walk->run->options, path, walk->root_length))
			exclude(walk, path);
		else
			visit(walk, path, false);
	}
	list_clear(&names, free);
}

static void inspect_found(size_t index, unsigned worker, void *context)
{
	const struct walk *walk = context;
	const char *path = walk->files.items[index];

	(void)worker;
	show_progress("file %llu of %llu", (unsigned long long)index + 1,
		      (unsigned long long)walk->files.count);
	inspect_found_file(walk->run, path, path, &walk->found[index]);
}

void inspect_tree(struct run *run, const char *root, json_t *seen, struct list *records)
{
	struct walk walk = {
		.run = run, .seen = seen, .root_length = strlen(root), .records = records
	};

	run->scanned = true;
	walk.is_system_image = is_system_image(root);
	list_add(&walk.links, copy_of(root));
	for (size_t link = 0; link < walk.links.count; link++) {
		visit(&walk, walk.links.items[link], true);
		while (walk.next < walk.directories.count)
			list_directory(&walk, walk.directories.items[walk.next++]);
	}
	walk.found = zeroed(walk.files.count, sizeof(*walk.found));
	parallel_for(walk.files.count, works_on_payloads(run->options) ? 1 : run->jobs,
		     inspect_found, &walk);
	for (size_t i = 0; i < walk.files.count; i++)
		list_move(records, &walk.found[i]);
	free(walk.found);
	list_clear(&walk.files, free);
	list_clear(&walk.links, NULL);
	list_clear(&walk.directories, free);
}
