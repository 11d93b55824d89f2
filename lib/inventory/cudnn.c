/* cuDNN 8 and later is a small front that loads its kernel libraries by name at run time. */
#include <stdio.h>

#include "format/scan.h"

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

fb_status fb_add_cudnn_imports(struct fb_scan *scan)
{
	const char *own = scan->file->info.soname;
	bool windows = scan->file->windows;
	const char *digits =
		own ? fb_after_prefix(own, windows ? "cudnn64_" : "libcudnn.so.") : NULL;
	unsigned major;

	if (!digits || !fb_read_number(digits, &major))
		return FATBIN_OK;
	for (size_t i = 0; i < FB_COUNT(parts); i++) {
		char name[64];

		snprintf(name, sizeof(name), windows ? "cudnn_%s64_%u.dll" : "libcudnn_%s.so.%u",
			 parts[i].name, major);
		if (parts[i].major == major)
			FB_TRY(fb_add_import(scan, name, true, parts[i].optional));
	}
	return FATBIN_OK;
}
