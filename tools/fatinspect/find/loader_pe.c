/* Windows' standard search order for DLLs, which ignores case on any system. */
#include "common/os.h"
#include "find/loader.h"

bool is_system_dll(const char *name)
{
	static const char patterns[] =
		"api-ms-* ext-ms-* advapi32 avrt bcrypt* cfgmgr32 combase comctl32 comdlg32 "
		"concrt* "
		"crypt32 d2d1 d3d* dbghelp dnsapi dsound dwmapi dwrite dxcore dxgi dxva2 gdi32 "
		"gdiplus "
		"glu32 hid imagehlp imm32 iphlpapi kernel32 kernelbase mf mfc* mfplat mfreadwrite "
		"mpr "
		"mscoree msimg32 msvcp* msvcr* mswsock ncrypt netapi32 normaliz ntdll ole32 oleacc "
		"oleaut32 opengl32 pdh powrprof propsys psapi rpcrt4 secur32 setupapi shcore "
		"shell32 "
		"shlwapi ucrtbase* urlmon user32 userenv usp10 uxtheme vcomp* vcruntime* version "
		"winhttp wininet winmm winspool wintrust wldap32 ws2_32 wsock32 wtsapi32 xinput*";
	struct list stems = { 0 };
	bool found = false;

	split(patterns, " ", &stems);
	for (size_t i = 0; !found && i < stems.count; i++)
		found = wildcard_match(stems.items[i], name, ".");
	list_clear(&stems, free);
	return found;
}

void start_pe_loader(struct loader *loader)
{
	char *variable = os_getenv("PATH");

	os_dll_directories(&loader->system_directories);
	list_add(&loader->variable_directories, copy_of("."));
	if (variable)
		split(variable, os_path_separators(), &loader->variable_directories);
	free(variable);
}

static const json_t *listing_of(const struct loader *loader, const char *directory)
{
	json_t *listing = json_object_get(loader->listings, directory);
	struct list names = { 0 };

	if (listing)
		return listing;
	listing = json_object();
	json_object_set_new_nocheck(loader->listings, directory, listing);
	os_list_directory(directory, &names);
	list_sort(&names, compare_strings);
	for (size_t i = 0; i < names.count; i++) {
		char *lower = lower_case(names.items[i]);

		json_object_set_new_nocheck(listing, lower, json_string_nocheck(names.items[i]));
		free(lower);
	}
	list_clear(&names, free);
	return listing;
}

static void look_in(const struct loader *loader, const char *directory, const char *lower,
		    struct list *paths)
{
	const json_t *name =
		*directory ? json_object_get(listing_of(loader, directory), lower) : NULL;

	if (name)
		list_add(paths, join_path(directory, json_string_value(name)));
}

void pe_candidates(const struct loader *loader, const struct node *node,
		   const struct fatbin_import *import, struct list *paths)
{
	char *lower = lower_case(import->name);

	look_in(loader, loader->root->origin, lower, paths);
	for (size_t i = 0; i < loader->system_directories.count; i++)
		look_in(loader, loader->system_directories.items[i], lower, paths);
	for (size_t i = 0; i < loader->variable_directories.count; i++)
		look_in(loader, loader->variable_directories.items[i], lower, paths);
	/* cuDNN also looks for its parts beside itself. */
	if (import->late)
		look_in(loader, node->origin, lower, paths);
	free(lower);
}
