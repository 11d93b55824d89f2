/* cuDNN 8 and later is a small front that loads its kernel libraries by name at run time. */
#include <stdio.h>

#include "read/scan.h"

static const char *const parts_of_8[] = { "ops_infer", "ops_train", "cnn_infer", "cnn_train",
					  "adv_infer", "adv_train", NULL };
static const char *const parts_of_9[] = {
	"graph",     "ops", "cnn", "adv", "engines_precompiled", "engines_runtime_compiled",
	"heuristic", NULL
};

fb_status fb_add_cudnn_imports(struct fb_scan *scan)
{
	const char *own = scan->file->info.soname;
	bool windows = scan->file->windows;
	const char *digits =
		own ? fb_after_prefix(own, windows ? "cudnn64_" : "libcudnn.so.") : NULL;
	unsigned major;

	if (!digits || !fb_read_number(digits, &major) || major < 8 || major > 9)
		return FATBIN_OK;
	for (const char *const *part = major == 8 ? parts_of_8 : parts_of_9; *part; part++) {
		char name[64];

		snprintf(name, sizeof(name), windows ? "cudnn_%s64_%u.dll" : "libcudnn_%s.so.%u",
			 *part, major);
		FB_TRY(fb_add_import(scan, name, true));
	}
	return FATBIN_OK;
}
