/* The search order of glibc's ld.so. */
#include "common/os.h"
#include "find/loader.h"

#define MAX_PATH_LENGTH 4096
#define MAX_PATH_ENTRIES 256
#define MACHINE_X86_64 62
#define MACHINE_AARCH64 183

void start_elf_loader(struct loader *loader)
{
	char *variable = os_getenv("LD_LIBRARY_PATH");

	os_elf_directories(&loader->system_directories);
	if (variable && *variable)
		split(variable, os_path_separators(), &loader->variable_directories);
	free(variable);
}

/* The length of "$NAME" or "${NAME}" at text, or 0. */
static size_t token_length(const char *text, const char *name)
{
	bool braced = text[0] == '$' && text[1] == '{';
	size_t length = 1 + braced + strlen(name);

	if (text[0] != '$' || !starts_with(text + 1 + braced, name))
		return 0;
	if (braced)
		return text[length] == '}' ? length + 1 : 0;
	return strchr("/.-", text[length]) ? length : 0;
}

static const char *platform_of(const struct node *node)
{
	uint32_t machine = fatbin_file_info(node->file)->machine;

	return machine == MACHINE_X86_64 ? "x86_64" : machine == MACHINE_AARCH64 ? "aarch64" : "";
}

static char *expand(const char *text, const struct node *owner, const char *lib)
{
	const char *const tokens[][2] = { { "ORIGIN", owner->origin },
					  { "LIB", lib },
					  { "PLATFORM", platform_of(owner) } };
	char *path = copy_of("");

	while (*text && strlen(path) < MAX_PATH_LENGTH) {
		size_t length = 0;

		for (size_t i = 0; !length && i < COUNT(tokens); i++) {
			length = token_length(text, tokens[i][0]);
			if (length)
				append(&path, "%s", tokens[i][1]);
		}
		if (!length) {
			length = 1 + strcspn(text + 1, "$");
			append(&path, "%.*s", (int)length, text);
		}
		text += length;
	}
	return path;
}

/* name may be NULL, if text is the whole path. */
static void add_expanded(const char *text, const struct node *owner, const char *name,
			 struct list *paths)
{
	/* What $LIB means depends on the distribution. */
	char *multiarch = text_of("lib/%s-linux-gnu", platform_of(owner));
	const char *const libs[] = { multiarch, "lib64", "lib" };

	/* A file must not make this machine contact another. */
	for (size_t i = 0; i < (strstr(text, "LIB") ? COUNT(libs) : 1) && !os_is_remote(text);
	     i++) {
		char *expanded = expand(*text ? text : ".", owner, libs[i]);

		list_add(paths, name ? join_path(expanded, name) : copy_of(expanded));
		free(expanded);
	}
	free(multiarch);
}

static void add_each(const struct list *directories, const struct node *owner, const char *name,
		     struct list *paths)
{
	for (size_t i = 0; i < directories->count && i < MAX_PATH_ENTRIES; i++)
		add_expanded(directories->items[i], owner, name, paths);
}

static void add_search_path(const char *search_path, const struct node *owner, const char *name,
			    struct list *paths)
{
	struct list directories = { 0 };

	if (search_path && *search_path)
		split(search_path, ":", &directories);
	add_each(&directories, owner, name, paths);
	list_clear(&directories, free);
}

void elf_candidates(const struct loader *loader, const struct node *node,
		    const struct fatbin_import *import, struct list *paths)
{
	const char *runpath = fatbin_file_info(node->file)->runpath;
	const char *name = import->name;

	if (strchr(name, '/') || os_is_remote(name)) {
		add_expanded(name, node, NULL, paths);
		return;
	}
	/* RPATH is inherited from those who load a file; a RUNPATH switches it off. */
	for (const struct node *owner = node; owner && !runpath; owner = owner->parent) {
		const struct fatbin_info *info = fatbin_file_info(owner->file);

		if (!info->runpath)
			add_search_path(info->rpath, owner, name, paths);
	}
	add_each(&loader->variable_directories, loader->root, name, paths);
	add_search_path(runpath, node, name, paths);
	add_each(&loader->system_directories, node, name, paths);
	if (import->late)
		list_add(paths, join_path(node->origin, name));
}
