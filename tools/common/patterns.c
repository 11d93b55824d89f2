#include "common/patterns.h"

/* "./vendor/" means the directory "vendor". */
void add_pattern(const char *text, struct list *patterns)
{
	text += starts_with(text, "./") ? 2 : 0;
	list_add(patterns, *base_name(text) || !*text ? copy_of(text) : directory_of(text));
}

bool is_excluded(const struct list *patterns, const char *path, size_t outside)
{
	static const char separators[] = "/\\!";

	for (size_t i = 0; i < patterns->count; i++) {
		const char *pattern = patterns->items[i];

		for (const char *part = path + (strpbrk(pattern, separators) ? 0 : outside); *part;
		     part++)
			if ((part == path || strchr(separators, part[-1])) &&
			    wildcard_match(pattern, part, separators))
				return true;
	}
	return false;
}
