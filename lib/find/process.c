#include "base/os.h"
#include "catalog/catalog.h"

struct filter {
	fatbin_module_visitor *visit;
	void *context;
};

static int skip_driver(const struct fatbin_module *module, void *context)
{
	const struct filter *filter = context;

	/* The driver chooses among its own kernels, and is no part of the program. */
	if (fb_library_provider(module->path) == FATBIN_PROVIDER_DRIVER)
		return 0;
	return filter->visit(module, filter->context);
}

enum fatbin_status fatbin_process_modules(uint32_t pid, fatbin_module_visitor *visit, void *context,
					  struct fatbin_error *error)
{
	return fb_os_modules(pid, NULL, skip_driver, &(struct filter){ visit, context }, error);
}
