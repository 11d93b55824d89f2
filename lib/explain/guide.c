/* Which toolkits, drivers and builds go with the GPUs of a computer. */
#include <stdlib.h>

#include "device/machine.h"
#include "explain/drivers.h"
#include "explain/guide.h"

struct fb_guide {
	struct fatbin_guide api;
	struct fb_store store;
};

bool fb_is_on_windows(const struct fatbin_gpu *gpu)
{
	bool arm;

	return (gpu->system ? gpu->system : fb_host_system(&arm)) == FATBIN_SYSTEM_WINDOWS;
}

/* On Windows, where the last driver of that branch has a higher number than the branch. */
#define LAST_LEVEL_OF_KEPLER_NOTEBOOKS FB_CUDA(10, 1)

static const struct fatbin_span *store_span(struct fb_store *store, struct fb_span span,
					    struct fb_text *text)
{
	const char *words = fb_store_text(store, text);
	struct fatbin_span *stored = fb_store_alloc(store, sizeof(*stored));

	if (!stored)
		return NULL;
	*stored = (struct fatbin_span){ .text = words };
	if (!fb_span_is_empty(span)) {
		stored->first = span.first;
		stored->last = span.last == FB_OPEN_END ? 0 : span.last;
	}
	return stored;
}

/* Old boards often came out well after the first driver for their chip, so that one is left out. */
static void say_drivers(struct fb_text *text, const struct fatbin_gpu *gpu, struct fb_span drivers)
{
	fb_text_add(text, "NVIDIA drivers");
	if (drivers.first >= FB_CUDA(10, 0))
		fb_text_add(text, " from %s",
			    fb_driver_name(gpu, fb_is_on_windows(gpu), fb_release(drivers.first)));
	if (drivers.last == FB_OPEN_END)
		fb_text_add(text, " on");
	else if (drivers.last == LAST_LEVEL_OF_KEPLER_NOTEBOOKS)
		fb_text_add(text, " up to 425.31 (branch %u, CUDA %u.%u)",
			    fb_last_branch(drivers.last), FB_DOTTED_CUDA(drivers.last));
	else
		fb_text_add(text, " up to branch %u (CUDA %u.%u)", fb_last_branch(drivers.last),
			    FB_DOTTED_CUDA(drivers.last));
}

static enum fatbin_driver_fit driver_fit(const struct fatbin_gpu *gpu, struct fb_span drivers)
{
	if (gpu->driver_assumed || !gpu->driver_cuda || fb_span_is_empty(drivers))
		return FATBIN_DRIVER_UNKNOWN;
	if (gpu->driver_cuda < drivers.first)
		return FATBIN_DRIVER_TOO_OLD;
	return gpu->driver_cuda > drivers.last && !fb_is_jetson(gpu->cc) ? FATBIN_DRIVER_TOO_NEW
									 : FATBIN_DRIVER_FITS;
}

static void say_present_driver(struct fb_text *text, const struct fatbin_gpu *gpu,
			       enum fatbin_driver_fit fit, struct fb_span drivers)
{
	if (gpu->driver_version)
		fb_text_add(text, " Its driver, %s (CUDA %u.%u),", gpu->driver_version,
			    FB_DOTTED_CUDA(gpu->driver_cuda));
	else
		fb_text_add(text, " Its driver (CUDA %u.%u)", FB_DOTTED_CUDA(gpu->driver_cuda));
	if (fit == FATBIN_DRIVER_TOO_OLD)
		fb_text_add(text, " is too old: update it.");
	else if (fit == FATBIN_DRIVER_TOO_NEW)
		fb_text_add(text, " is too new: go back to branch %u.",
			    fb_last_branch(drivers.last));
	else if (gpu->driver_cuda == drivers.last)
		fb_text_add(text, " is of the last branch for it: keep it.");
	else
		fb_text_add(text, " fits.");
}

static void describe_drivers(struct fb_store *store, const struct fatbin_gpu *gpu,
			     struct fatbin_guide_gpu *entry)
{
	struct fb_span drivers = fb_drivers_for_gpu(gpu, fb_is_on_windows(gpu));
	struct fb_text text = { 0 };

	entry->driver_fit = driver_fit(gpu, drivers);
	if (fb_span_is_empty(drivers)) {
		fb_text_add(&text, "Use the newest NVIDIA driver.");
	} else if (fb_is_jetson(gpu->cc)) {
		fb_text_add(&text, "Its driver comes with JetPack");
		if (drivers.last != FB_OPEN_END)
			fb_text_add(&text, ", which ends with CUDA %u.%u for it",
				    FB_DOTTED_CUDA(drivers.last));
		fb_text_add(&text, ".");
	} else {
		say_drivers(&text, gpu, drivers);
		fb_text_add(&text, " support it.");
	}
	if (entry->driver_fit)
		say_present_driver(&text, gpu, entry->driver_fit, drivers);
	entry->drivers = store_span(store, drivers, &text);
}

static void describe_toolkits(struct fb_store *store, const struct fatbin_gpu *gpu,
			      struct fatbin_guide_gpu *entry)
{
	struct fb_span toolkits = fb_toolkits_for_gpu(gpu);
	struct fb_text text = { 0 };
	uint32_t best = fb_newest_toolkit(
		fb_span_overlap(toolkits, fb_toolkits_for_driver(fb_driver_level(gpu))));

	if (entry->driver_fit == FATBIN_DRIVER_TOO_OLD ||
	    entry->driver_fit == FATBIN_DRIVER_TOO_NEW)
		best = 0;
	entry->best_toolkit = best;
	if (fb_span_is_empty(toolkits)) {
		fb_text_add(&text, "The catalog, which is from " FB_CATALOG_DATE
				   ", does not know this GPU. Use the newest CUDA toolkit.");
	} else {
		fb_say_toolkits(&text, toolkits);
		fb_text_add(&text, " can build for it%s.",
			    toolkits.last == FB_OPEN_END ? "" : ", and later toolkits cannot");
	}
	if (best && best < fb_newest_toolkit(toolkits))
		fb_text_add(&text, " With %s driver, use CUDA %u.%u at most.",
			    gpu->driver_assumed ? "its last" : "this", FB_DOTTED_CUDA(best));
	if (best > fb_driver_level(gpu))
		fb_text_add(
			&text,
			" The driver cannot compile the PTX of toolkits past %u.%u, so with those, "
			"build for this very GPU.",
			FB_DOTTED_CUDA(gpu->driver_cuda));
	entry->toolkits = store_span(store, toolkits, &text);
}

static const struct fatbin_guide_gpu *describe_gpu(struct fb_store *store,
						   const struct fatbin_gpu *gpu)
{
	struct fb_installed nothing_yet = { .name = "torch", .arm = gpu->arm_host };
	struct fatbin_guide_gpu *entry = fb_store_alloc(store, sizeof(*entry));
	struct fb_list steps = { 0 };
	struct fb_suggestions out = { gpu, fb_is_on_windows(gpu), store, &steps };
	struct fb_text flag = { 0 };

	if (!entry)
		return NULL;
	describe_drivers(store, gpu, entry);
	describe_toolkits(store, gpu, entry);
	fb_say_gencode(&flag, gpu->cc);
	entry->flag = fb_store_text(store, &flag);
	fb_suggest_torch(&out, &nothing_yet);
	entry->pytorch = fb_list_items(&steps);
	return entry;
}

static const char *store_flags(struct fb_store *store, const struct fatbin_gpu *const *gpus,
			       size_t count)
{
	bool wanted[FB_LARGEST_CC] = { false };
	struct fb_text text = { 0 };

	for (size_t i = 0; i < count; i++)
		if (gpus[i]->cc < FB_LARGEST_CC)
			wanted[gpus[i]->cc] = true;
	for (uint32_t cc = 0; cc < FB_LARGEST_CC; cc++) {
		if (!wanted[cc])
			continue;
		fb_text_add(&text, "%s", text.length ? " " : "");
		fb_say_gencode(&text, cc);
	}
	return fb_store_text(store, &text);
}

static void describe_together(struct fb_guide *guide, const struct fatbin_gpu *const *gpus,
			      size_t count)
{
	struct fb_span toolkits = { 0, FB_OPEN_END };
	struct fb_span drivers = toolkits;
	struct fb_text for_toolkits = { 0 };
	struct fb_text for_drivers = { 0 };
	bool all_known = true;

	for (size_t i = 0; i < count; i++) {
		all_known &= fb_architecture(gpus[i]->cc) != NULL;
		toolkits = fb_span_overlap(toolkits, fb_toolkits_for_gpu(gpus[i]));
		drivers = fb_span_overlap(drivers,
					  fb_drivers_for_gpu(gpus[i], fb_is_on_windows(gpus[i])));
	}
	if (fb_span_is_empty(toolkits)) {
		fb_text_add(&for_toolkits, "No one CUDA toolkit%s",
			    all_known ? "" : " in the catalog");
	} else {
		fb_say_toolkits(&for_toolkits, toolkits);
		guide->api.flags = store_flags(&guide->store, gpus, count);
	}
	fb_text_add(&for_toolkits, " can build for all of these GPUs.");
	if (fb_span_is_empty(drivers))
		fb_text_add(&for_drivers, "No one driver%s supports",
			    all_known ? "" : " in the catalog");
	else
		say_drivers(&for_drivers, gpus[0], drivers);
	fb_text_add(&for_drivers, "%s all of these GPUs.",
		    fb_span_is_empty(drivers) ? "" : " support");
	guide->api.toolkits = store_span(&guide->store, toolkits, &for_toolkits);
	guide->api.drivers = store_span(&guide->store, drivers, &for_drivers);
}

enum fatbin_status fatbin_guide_make(const struct fatbin_gpu *const *gpus, size_t gpu_count,
				     const struct fatbin_guide **guide, struct fatbin_error *error)
{
	struct fb_list entries = { 0 };
	struct fb_list warnings = { 0 };
	struct fb_guide *made;

	*guide = NULL;
	if (!gpu_count)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "a guide needs at least one GPU");
	made = calloc(1, sizeof(*made));
	if (!made)
		return fb_no_memory(error);
	for (size_t i = 0; i < gpu_count; i++)
		fb_list_add(&made->store, &entries, describe_gpu(&made->store, gpus[i]));
	describe_together(made, gpus, gpu_count);
	fb_warn_of_mixed_gpus(&made->store, &warnings, gpus, gpu_count);
	made->api.gpus = fb_list_items(&entries);
	made->api.warnings = fb_list_items(&warnings);
	made->api.catalog_date = FB_CATALOG_DATE;
	if (made->store.exhausted) {
		fatbin_guide_free(&made->api);
		return fb_no_memory(error);
	}
	*guide = &made->api;
	return FATBIN_OK;
}

void fatbin_guide_free(const struct fatbin_guide *guide)
{
	struct fb_guide *made = (struct fb_guide *)guide;

	if (made)
		fb_pool_free(&made->store.pool);
	free(made);
}
