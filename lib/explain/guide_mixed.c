/* Warnings on GPUs of different generations in one computer. */
#include "explain/guide.h"

/* The GPU whose support ends first, and the one whose support starts last. */
struct extremes {
	const struct fatbin_gpu *oldest;
	const struct fatbin_gpu *newest;
};

static struct extremes find_extremes(const struct fatbin_gpu *const *gpus, size_t count)
{
	struct extremes found = { NULL, NULL };

	for (size_t i = 0; i < count; i++) {
		const struct fatbin_gpu *gpu = gpus[i];
		struct fb_span toolkits = fb_toolkits_for_gpu(gpu);

		if (fb_span_is_empty(toolkits))
			continue;
		if (!found.oldest || toolkits.last < fb_toolkits_for_gpu(found.oldest).last)
			found.oldest = gpu;
		if (!found.newest || toolkits.last > fb_toolkits_for_gpu(found.newest).last ||
		    (toolkits.last == fb_toolkits_for_gpu(found.newest).last &&
		     toolkits.first > fb_toolkits_for_gpu(found.newest).first))
			found.newest = gpu;
	}
	return found;
}

static void say_gpu(struct fb_text *text, const char *before, const struct fatbin_gpu *gpu)
{
	if (*gpu->name)
		fb_text_add(text, "%s %s", before, gpu->name);
	else
		fb_text_add(text, "%s %u.%u GPU", before, FB_DOTTED(gpu->cc));
}

static void say_pair(struct fb_text *text, const char *before, struct extremes pair)
{
	say_gpu(text, before, pair.oldest);
	say_gpu(text, " and the", pair.newest);
}

static void warn_of_drivers(struct fb_text *text, struct extremes pair)
{
	struct fb_span older = fb_drivers_for_gpu(pair.oldest, fb_is_on_windows(pair.oldest));
	struct fb_span newer = fb_drivers_for_gpu(pair.newest, fb_is_on_windows(pair.newest));

	if (older.last >= newer.last)
		return;
	if (older.last < newer.first) {
		say_pair(text, "No one driver supports both the", pair);
		fb_text_add(text,
			    ". A computer has only one driver, so only one of them can be used.");
		return;
	}
	fb_text_add(text, "Keep the driver at branch %u or earlier", fb_last_branch(older.last));
	say_gpu(text, ": later ones drop the", pair.oldest);
	say_gpu(text, ", although they may support the", pair.newest);
	fb_text_add(text, ".");
}

static void warn_of_toolkits(struct fb_text *text, struct extremes pair)
{
	struct fb_span older = fb_toolkits_for_gpu(pair.oldest);
	struct fb_span newer = fb_toolkits_for_gpu(pair.newest);
	struct fb_span both = fb_span_overlap(older, newer);

	if (older.last >= newer.last)
		return;
	if (fb_span_is_empty(both)) {
		say_pair(text, "No one CUDA toolkit builds for both the", pair);
		fb_text_add(text, ". Build for each by itself, and choose the GPU with "
				  "CUDA_VISIBLE_DEVICES.");
		return;
	}
	fb_text_add(text, "Only ");
	fb_say_toolkits(text, both);
	say_pair(text, " builds for both the", pair);
	say_gpu(text, ". A program from a later toolkit fails on the", pair.oldest);
	fb_text_add(text, ": leave that GPU out with CUDA_VISIBLE_DEVICES.");
}

/* The builds that are named for each GPU cannot be installed together. */
static void warn_of_torch(struct fb_text *text, const struct fatbin_gpu *const *gpus, size_t count)
{
	struct fb_torch_wish wish = {
		.gpu_count = 1,
		.driver = FB_OPEN_END,
		.platform = fb_platform_of(fb_is_on_windows(gpus[0]), gpus[0]->arm_host),
	};
	struct fb_torch_build first = { 0 };
	struct fb_torch_build build;
	bool differ = false;

	for (size_t i = 0; i < count; i++)
		if (fb_driver_level(gpus[i]) < wish.driver)
			wish.driver = fb_driver_level(gpus[i]);
	for (size_t i = 0; i < count; i++) {
		wish.gpus = &gpus[i];
		build = fb_choose_torch(&wish);
		if (!build.release)
			return;
		first = i ? first : build;
		differ |= build.release != first.release || build.cuda != first.cuda;
	}
	if (!differ)
		return;
	wish.gpus = gpus;
	wish.gpu_count = count;
	build = fb_choose_torch(&wish);
	if (build.release)
		fb_text_add(
			text,
			"The newest PyTorch with code for all of these GPUs is %u.%u.%u+cu%u%u.",
			FB_DOTTED_VERSION(build.release->version), FB_DOTTED_CUDA(build.cuda));
	else
		fb_text_add(text,
			    "No one build of PyTorch has code for all of these GPUs. Give each "
			    "its own environment.");
}

static void keep(struct fb_store *store, struct fb_list *warnings, struct fb_text *text)
{
	if (text->length || text->failed)
		fb_list_add(store, warnings, fb_store_text(store, text));
}

void fb_warn_of_mixed_gpus(struct fb_store *store, struct fb_list *warnings,
			   const struct fatbin_gpu *const *gpus, size_t count)
{
	struct extremes pair = find_extremes(gpus, count);
	struct fb_text text = { 0 };

	if (!pair.oldest || !pair.newest)
		return;
	warn_of_drivers(&text, pair);
	keep(store, warnings, &text);
	warn_of_toolkits(&text, pair);
	keep(store, warnings, &text);
	warn_of_torch(&text, gpus, count);
	keep(store, warnings, &text);
}
