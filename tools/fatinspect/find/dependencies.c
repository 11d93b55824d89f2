/* The libraries that a program needs, found breadth first as its loader would, without running it.
 */
#include "find/find.h"
#include "find/loader.h"
#include "actions/inspect.h"

/* Each keeps a descriptor open, and a process commonly has 1,024. */
#define MAX_LIBRARIES 900

struct closure {
	struct run *run;
	struct loader loader;
	bool windows;
	struct list nodes;
	json_t *names;	    /* that are loaded, or known to be missing */
	json_t *identities; /* of the files in this closure */
	json_t *seen;	    /* of the files in the whole report */
};

static struct node *add_node(struct closure *closure, struct node *parent, const char *path,
			     fatbin_file *file)
{
	struct node *node = zeroed(1, sizeof(*node));
	char *directory = directory_of(path);

	node->origin = os_real_path(directory);
	node->path = file ? join_path(node->origin, base_name(path)) : copy_of(path);
	node->file = file;
	node->parent = parent;
	if (parent)
		list_add(&parent->children, node);
	if (file && !closure->windows && fatbin_file_info(file)->soname)
		map_add(closure->names, fatbin_file_info(file)->soname);
	list_add(&closure->nodes, node);
	free(directory);
	return node;
}

static bool fits(const fatbin_file *file, const struct node *root)
{
	const struct fatbin_info *own = fatbin_file_info(file);
	const struct fatbin_info *wanted = fatbin_file_info(root->file);

	return own->format == wanted->format && own->machine == wanted->machine &&
	       own->bits == wanted->bits;
}

static bool lies_in(const struct list *directories, const char *path)
{
	for (size_t i = 0; i < directories->count; i++)
		if (starts_with(path, directories->items[i]))
			return true;
	return false;
}

static size_t shared_start(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	while (length && !strchr("/\\", a[length - 1]))
		length--;
	return length;
}

static void add_library(struct closure *closure, struct node *parent, const char *path,
			const char *identity, fatbin_file *file, const struct fatbin_error *error)
{
	struct node *node = add_node(closure, parent, path, file);

	node->is_system = closure->windows && lies_in(&closure->loader.system_directories, path);
	if (is_excluded(closure->run->options, node->path,
			shared_start(closure->loader.root->path, node->path)) ||
	    !map_add(closure->seen, identity))
		return;
	node->record = make_record(closure->run, file, error, node->path, ORIGIN_NEEDED);
}

/* False if the loader would pass over the path and try the next. */
static bool try_path(struct closure *closure, struct node *parent, const char *path)
{
	struct fatbin_open_options options = open_options(closure->run, ORIGIN_NEEDED, NULL);
	struct os_status status = os_status(path);
	struct fatbin_error error;
	fatbin_file *file;

	if (status.kind != OS_FILE)
		return false;
	if (json_object_get(closure->identities, status.identity))
		return true;
	fatbin_open(path, &options, &file, &error);
	if (file && !fits(file, closure->loader.root)) {
		fatbin_close(file);
		return false;
	}
	map_add(closure->identities, status.identity);
	add_library(closure, parent, path, status.identity, file, &error);
	return true;
}

static void note_missing(struct closure *closure, struct node *parent,
			 const struct fatbin_import *import)
{
	struct node *node;

	if (import->optional || is_excluded(closure->run->options, import->name, 0))
		return;
	if (import->provider != FATBIN_PROVIDER_CUDA) {
		if (parent->record)
			list_add(&parent->record->not_found, copy_of(import->name));
		return;
	}
	if (!map_add(closure->seen, import->name))
		return;
	node = add_node(closure, parent, import->name, NULL);
	node->record = new_record(import->name, ORIGIN_NEEDED);
	node->record->missing = true;
}

static void resolve(struct closure *closure, struct node *node, const struct fatbin_import *import)
{
	char *key = closure->windows ? lower_case(import->name) : copy_of(import->name);
	struct list paths = { 0 };
	bool found = false;

	/* The driver is judged as the GPU's, and a machine that builds has none. */
	if (import->provider == FATBIN_PROVIDER_DRIVER ||
	    (closure->windows && is_system_dll(key)) || !map_add(closure->names, key)) {
		free(key);
		return;
	}
	(closure->windows ? pe_candidates : elf_candidates)(&closure->loader, node, import, &paths);
	for (size_t i = 0; !found && i < paths.count; i++)
		found = try_path(closure, node, paths.items[i]);
	if (!found)
		note_missing(closure, node, import);
	list_clear(&paths, free);
	free(key);
}

/* Shows only the branches that lead to something notable. Children come after their parents. */
static void choose_shown(const struct closure *closure)
{
	for (size_t i = closure->nodes.count; i-- > 1;) {
		struct node *node = closure->nodes.items[i];

		node->shown |=
			node->record && (closure->run->options->all || is_notable(node->record));
		node->parent->shown |= node->shown;
	}
}

/* Hands over the records depth first, which is how they are printed. */
static void hand_over(struct node *root, struct list *records)
{
	struct list stack = { 0 };

	list_add(&stack, root);
	while (stack.count) {
		struct node *node = stack.items[--stack.count];
		const struct node *above = node->parent;

		for (size_t i = node->children.count; i-- > 0;)
			list_add(&stack, node->children.items[i]);
		if (!above || !node->record)
			continue;
		while (!above->record)
			above = above->parent;
		node->record->needed_by = above->record;
		if (node->shown)
			list_add(records, node->record);
	}
	list_clear(&stack, NULL);
}

static void free_node(void *item)
{
	struct node *node = item;

	if (node->parent && node->record && !node->shown)
		free_record(node->record);
	fatbin_close(node->file);
	list_clear(&node->children, NULL);
	free(node->origin);
	free(node->path);
	free(node);
}

static void walk(struct closure *closure, struct record *root)
{
	const struct fatbin_import *import;

	for (size_t i = 0; i < closure->nodes.count && !root->error; i++) {
		struct node *node = closure->nodes.items[i];

		if (!node->file || node->is_system)
			continue;
		for (size_t k = 0; !root->error && (import = fatbin_file_import(node->file, k));
		     k++) {
			resolve(closure, node, import);
			if (closure->nodes.count > MAX_LIBRARIES)
				fail_record(root, "past the limit of %d libraries", MAX_LIBRARIES);
		}
	}
}

void inspect_dependencies(struct run *run, struct record *root, fatbin_file *file, json_t *seen,
			  struct list *records)
{
	const struct fatbin_info *info = fatbin_file_info(file);
	struct closure closure = { .run = run,
				   .windows = info->format == FATBIN_FORMAT_PE,
				   .seen = seen };
	/* A program's $ORIGIN is where it really lies, and a library's where it was found. */
	char *path = info->soname ? copy_of(root->path) : os_real_path(root->path);
	struct node *node;

	closure.names = json_object();
	closure.identities = json_object();
	closure.loader.listings = json_object();
	map_add(closure.identities, os_status(path).identity);
	closure.loader.root = node = add_node(&closure, NULL, path, file);
	node->record = root;
	(closure.windows ? start_pe_loader : start_elf_loader)(&closure.loader);
	walk(&closure, root);
	choose_shown(&closure);
	hand_over(node, records);
	list_clear(&closure.nodes, free_node);
	list_clear(&closure.loader.system_directories, free);
	list_clear(&closure.loader.variable_directories, free);
	json_decref(closure.loader.listings);
	json_decref(closure.identities);
	json_decref(closure.names);
	free(path);
}
