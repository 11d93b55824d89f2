#include "find/installed.h"

#include <string.h>

#include "base/bytes.h"

#define MAX_LISTED_PATH 8192
#define DPKG_LISTS "var/lib/dpkg/info"

/* Whether the directory of path, which ends at name, ends with these words. */
static bool lies_in(const char *path, const char *name, const char *ending)
{
	size_t length = strlen(ending);

	if ((size_t)(name - path) <= length)
		return false;
	for (const char *at = name - 1 - length; *ending; at++, ending++)
		if (*at != *ending && !(*ending == '/' && strchr(FB_SEPARATORS, *at)))
			return false;
	return true;
}

enum fb_listing fb_listing_at(const char *path)
{
	const char *name = fb_path_name(path);

	if (strcmp(name, "RECORD") == 0 && lies_in(path, name, ".dist-info"))
		return FB_LISTING_PIP;
	if (lies_in(path, name, "conda-meta") && fb_has_ending(name, ".json"))
		return FB_LISTING_CONDA;
	if (lies_in(path, name, DPKG_LISTS) && fb_has_ending(name, ".list"))
		return FB_LISTING_DPKG;
	if (strcmp(name, "status") == 0 && lies_in(path, name, "var/lib/dpkg"))
		return FB_LISTING_DPKG_STATUS;
	if (strcmp(name, "index.json") == 0 && lies_in(path, name, "!info"))
		return FB_LISTING_CONDA_INDEX;
	return strcmp(name, "control") == 0 && strstr(path, "!control.tar") ? FB_LISTING_DEB_CONTROL
									    : FB_LISTING_NONE;
}

static char *last_field(char *text, char separator)
{
	char *at = strrchr(text, separator);

	if (at)
		*at++ = '\0';
	return at;
}

static char *after_first_field(char *text, char separator)
{
	char *at = text ? strchr(text, separator) : NULL;

	if (at)
		*at++ = '\0';
	return at;
}

/* stem is a file's name without its ending. */
static void split_stem(char *stem, struct fb_package_name *package)
{
	char *version = NULL;

	if (package->kind == FATBIN_PACKAGE_PIP || package->kind == FATBIN_PACKAGE_DEB) {
		char separator = package->kind == FATBIN_PACKAGE_PIP ? '-' : '_';

		version = after_first_field(stem, separator);
		after_first_field(version, separator);
		after_first_field(stem, ':');
	} else if (strchr(stem, '-')) {
		/* Names may hold hyphens; the version and the build do not. */
		version = last_field(stem, '-');
		if (strchr(stem, '-') && fb_is_digit(strrchr(stem, '-')[1]))
			version = last_field(stem, '-');
	}
	for (char *c = stem; package->kind == FATBIN_PACKAGE_PIP && *c; c++)
		*c = (char)(*c == '_' ? '-' : *c);
	package->name = stem;
	package->version = version;
}

fb_status fb_name_listed_package(const char *path, struct fb_pool *pool,
				 struct fb_package_name *package, struct fatbin_error *error)
{
	enum fb_listing listing = fb_listing_at(path);
	char *copy = fb_pool_printable(pool, path);

	if (!copy)
		return fb_no_memory(error);
	*strrchr(copy, '.') = '\0';
	package->kind = listing == FB_LISTING_PIP     ? FATBIN_PACKAGE_PIP
			: listing == FB_LISTING_CONDA ? FATBIN_PACKAGE_CONDA
						      : FATBIN_PACKAGE_DEB;
	split_stem(copy + (fb_path_name(copy) - copy), package);
	return FATBIN_OK;
}

fb_status fb_name_archive(const char *path, size_t length, struct fb_pool *pool,
			  struct fb_package_name *package, struct fatbin_error *error)
{
	static const char *const endings[] = { [FATBIN_PACKAGE_PIP] = ".whl",
					       [FATBIN_PACKAGE_CONDA] = ".conda",
					       [FATBIN_PACKAGE_DEB] = ".deb",
					       [FATBIN_PACKAGE_RPM] = ".rpm" };
	char *copy = fb_pool_prefix(pool, path, length);

	*package = (struct fb_package_name){ 0 };
	if (!copy)
		return fb_no_memory(error);
	fb_make_printable(copy);
	for (size_t i = 0; !package->name && i < FB_COUNT(endings); i++) {
		if (!fb_has_ending(copy, endings[i]))
			continue;
		copy[length - strlen(endings[i])] = '\0';
		package->kind = (enum fatbin_package_kind)i;
		split_stem(copy + (fb_path_name(copy) - copy), package);
	}
	return FATBIN_OK;
}

/* Takes the value that follows key, if the text has it before end. */
static fb_status take_value(const char *text, const char *end, const char *key,
			    struct fb_pool *pool, const char **value, struct fatbin_error *error)
{
	const char *at = text;
	char *copy;

	while ((at = (const char *)fb_find((const uint8_t *)at, (size_t)(end - at), key,
					   strlen(key), 1)) &&
	       *key != '"' && at > text && at[-1] != '\n')
		at++;
	if (!at)
		return FATBIN_OK;
	at += strlen(key);
	at += strspn(at, " \t:\"");
	copy = fb_pool_prefix(pool, at, (size_t)fb_min(strcspn(at, "\"\r\n"), 256));
	if (!copy)
		return fb_no_memory(error);
	fb_make_printable(copy);
	*value = copy;
	return FATBIN_OK;
}

fb_status fb_name_from_metadata(const char *text, struct fb_pool *pool,
				struct fb_package_name *package, struct fatbin_error *error)
{
	bool is_json = text[strspn(text, " \t\r\n")] == '{';
	const char *end = is_json ? NULL : strstr(text, "\n\n");

	end = end ? end : text + strlen(text);
	package->kind = is_json ? FATBIN_PACKAGE_CONDA : FATBIN_PACKAGE_DEB;
	FB_TRY(take_value(text, end, is_json ? "\"name\"" : "Package:", pool, &package->name,
			  error));
	return take_value(text, end, is_json ? "\"version\"" : "Version:", pool, &package->version,
			  error);
}

const char *fb_dpkg_paragraph(const char *status, const char *name)
{
	static const char key[] = "Package: ";
	size_t length = strlen(name);

	for (const char *at = status; (at = strstr(at, key)); at++)
		if ((at == status || at[-1] == '\n') &&
		    strncmp(at + strlen(key), name, length) == 0 &&
		    strchr("\r\n", at[strlen(key) + length]))
			return at;
	return NULL;
}

/* The length of the directory that a listing's paths start from, with its separator. */
static size_t base_length(const char *listing_path, enum fb_listing listing)
{
	const char *base = fb_path_name(listing_path);

	for (int levels = listing == FB_LISTING_DPKG ? 4 : 1; levels--;)
		for (base--; base > listing_path && !strchr(FB_SEPARATORS, base[-1]);)
			base--;
	return (size_t)(base - listing_path);
}

void fb_visit_listed(const char *listing_path, const char *text, fb_listed_visitor *visit,
		     void *context)
{
	enum fb_listing listing = fb_listing_at(listing_path);
	size_t base = base_length(listing_path, listing);
	/* Conda's files are among the strings of its JSON, and the others name no file. */
	const char *ends = listing == FB_LISTING_DPKG ? "\r\n" : "\r\n\"";
	char path[MAX_LISTED_PATH];

	for (size_t length; *text; text += length + (text[length] != '\0')) {
		size_t used;

		length = strcspn(text, ends);
		used = length;
		/* A line of RECORD ends with a hash and a size. */
		for (int commas = 0;
		     listing == FB_LISTING_PIP && text[length] != '"' && used && commas < 2;)
			commas += text[--used] == ',';
		if (!used || base + strlen("usr/") + used >= sizeof(path))
			continue;
		/* Debian lists /lib, which has become a link to /usr/lib. */
		for (size_t usr = 0; usr <= (listing == FB_LISTING_DPKG ? 3U : 0U); usr += 3) {
			size_t skipped = !usr && *text == '/';

			memcpy(path, listing_path, base);
			memcpy(path + base, "usr", usr);
			memcpy(path + base + usr, text + skipped, used - skipped);
			path[base + usr + used - skipped] = '\0';
			fb_path_tidy(path);
			visit(path, context);
		}
	}
}

size_t fb_site_packages_length(const char *path)
{
	static const char names[] = "site-packages dist-packages ";
	const char *name = fb_path_name(path);
	const char *below = fb_path_below(path, names);

	if (fb_is_one_of(name, strlen(name), names))
		return strlen(path);
	return below ? (size_t)(below - 1 - path) : 0;
}

/* The length of the innermost or outermost directory around path that holds a name, or 0. */
static fb_status find_around(const char *path, const char *name, bool innermost,
			     struct fb_pool *pool, size_t *found, struct fatbin_error *error)
{
	*found = 0;
	for (size_t length = strlen(path); length-- > 1 && !(innermost && *found);) {
		const char *mark;

		if (!strchr("/\\", path[length]))
			continue;
		mark = fb_pool_format(pool, "%.*s/%s", (int)length, path, name);
		if (!mark)
			return fb_no_memory(error);
		if (fb_disk_look(mark).kind >= FB_DISK_FILE)
			*found = length;
	}
	return FATBIN_OK;
}

/* "pip install --target" makes a directory of any name, above the outermost Python package. */
static fb_status find_site(const char *path, struct fb_pool *pool, size_t *site,
			   struct fatbin_error *error)
{
	*site = fb_site_packages_length(path);
	if (*site)
		return FATBIN_OK;
	FB_TRY(find_around(path, "__init__.py", false, pool, site, error));
	while (*site && !strchr("/\\", path[--*site]))
		;
	return FATBIN_OK;
}

fb_status fb_listing_directories(const char *real_path, bool with_dpkg, struct fb_pool *pool,
				 const char *directories[FB_LISTING_DPKG + 1],
				 struct fatbin_error *error)
{
	size_t prefix;
	size_t site;

	FB_TRY(find_site(real_path, pool, &site, error));
	FB_TRY(find_around(real_path, "conda-meta", true, pool, &prefix, error));
	directories[FB_LISTING_PIP] = site ? fb_pool_prefix(pool, real_path, site) : NULL;
	directories[FB_LISTING_CONDA] =
		prefix ? fb_pool_format(pool, "%.*s/conda-meta", (int)prefix, real_path) : NULL;
	directories[FB_LISTING_DPKG] = with_dpkg && (fb_after_prefix(real_path, "/usr/") ||
						     fb_after_prefix(real_path, "/opt/"))
					       ? "/" DPKG_LISTS
					       : NULL;
	return (site && !directories[FB_LISTING_PIP]) || (prefix && !directories[FB_LISTING_CONDA])
		       ? fb_no_memory(error)
		       : FATBIN_OK;
}

fb_status fb_find_listings(const char *directory, enum fb_listing kind, struct fb_pool *pool,
			   struct fb_sequence *paths, struct fatbin_error *error)
{
	struct fb_sequence entries = { 0 };
	fb_status status = FATBIN_OK;

	if (fb_disk_list(directory, pool, &entries, NULL) == FATBIN_ERROR_MEMORY)
		status = fb_no_memory(error);
	for (size_t i = 0; !status && i < entries.count; i++) {
		const char *path = ((struct fb_disk_entry *)entries.items[i])->path;

		if (kind == FB_LISTING_PIP && fb_has_ending(path, ".dist-info"))
			status = fb_append(paths, fb_path_join(pool, path, "RECORD"), error);
		else if (fb_listing_at(path) == kind)
			status = fb_append(paths, path, error);
	}
	if (!status && kind == FB_LISTING_DPKG)
		status = fb_append(paths, "/var/lib/dpkg/status", error);
	fb_sequence_free(&entries);
	return status;
}
