/* cuDNN 8 and later is a small front that loads its kernel libraries by name at run time. */
#include "catalog/late_parts.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/text.h"

static const struct {
	const char *name;
	unsigned major;
	bool optional;
} parts[] = {
	{ "ops_infer", 8, false },
	{ "ops_train", 8, false },
	{ "cnn_infer", 8, false },
	{ "cnn_train", 8, false },
	{ "adv_infer", 8, false },
	{ "adv_train", 8, false },
	{ "graph", 9, false },
	{ "ops", 9, false },
	{ "cnn", 9, false },
	{ "adv", 9, false },
	{ "engines_precompiled", 9, false },
	{ "engines_runtime_compiled", 9, false },
	{ "heuristic", 9, false },
	{ "engines_tensor_ir", 9, true },
	{ "ext", 9, true },
};

bool fb_late_part(const char *library, size_t index, struct fb_late_part *part)
{
	const char *on_windows = fb_after_prefix(library, "cudnn64_");
	const char *digits = on_windows ? on_windows : fb_after_prefix(library, "libcudnn.so.");
	unsigned major;

	if (!digits || !fb_read_number(digits, &major))
		return false;
	for (size_t i = 0; i < FB_COUNT(parts); i++) {
		if (parts[i].major != major || index-- > 0)
			continue;
		snprintf(part->name, sizeof(part->name),
			 on_windows ? "cudnn_%s64_%u.dll" : "libcudnn_%s.so.%u", parts[i].name,
			 major);
		part->optional = parts[i].optional;
		return true;
	}
	return false;
}

bool fb_is_host_part(const char *library)
{
	static const char *const names[] = { "libcudnn_graph.so.9", "libcudnn_heuristic.so.9",
					     "cudnn_graph64_9.dll", "cudnn_heuristic64_9.dll" };

	for (size_t i = 0; i < FB_COUNT(names); i++)
		if (fb_same(library, names[i]))
			return true;
	return false;
}
