/* Which driver to install, and what to expect of it. */
#include "catalog/builds.h"
#include "explain/wording.h"

static bool has_windows_driver(const struct fatbin_gpu *gpu, bool windows_code)
{
	return windows_code || gpu->system == FATBIN_SYSTEM_WINDOWS ||
	       gpu->system == FATBIN_SYSTEM_WSL;
}

const char *fb_driver_name(const struct fatbin_gpu *gpu, bool windows_code,
			   const struct fb_release *release)
{
	return has_windows_driver(gpu, windows_code) ? release->windows_driver
						     : release->linux_driver;
}

static bool is_past_last_driver(const struct fatbin_gpu *gpu, uint32_t last)
{
	return last && gpu->driver_cuda > last && !fb_is_jetson(gpu->cc);
}

static void say_install(const struct fatbin_gpu *gpu, bool windows_code,
			const struct fb_release *release, struct fb_text *text)
{
	uint32_t last = fb_last_driver(gpu, windows_code);

	if (fb_is_jetson(gpu->cc)) {
		fb_text_add(text, "Install a JetPack with CUDA %u.%u or later.",
			    FB_DOTTED_CUDA(release->cuda));
		return;
	}
	if (is_past_last_driver(gpu, last)) {
		fb_text_add(text, "Install an NVIDIA driver of branch %u.", fb_last_branch(last));
		return;
	}
	fb_text_add(text, "Update the NVIDIA driver %sto %s or later (CUDA %u.%u)",
		    gpu->system == FATBIN_SYSTEM_WSL ? "of Windows, not one inside WSL, " : "",
		    fb_driver_name(gpu, windows_code, release), FB_DOTTED_CUDA(release->cuda));
	if (last)
		fb_text_add(text, ", but not past CUDA %u.%u: later drivers drop this GPU",
			    FB_DOTTED_CUDA(last));
	fb_text_add(text, ".");
}

static bool driver_knows_gpu(const struct fatbin_gpu *gpu)
{
	const struct fb_architecture *architecture = fb_architecture(gpu->cc);

	return !architecture || fb_release(gpu->driver_cuda)->ptx_isa >= architecture->first_isa;
}

/* Beside the remedy of another build. */
static void say_also_needs(const struct fatbin_gpu *gpu, bool windows_code,
			   const struct fb_release *release, struct fb_text *text)
{
	uint32_t last = fb_last_driver(gpu, windows_code);

	if (is_past_last_driver(gpu, last))
		fb_text_add(text, "The GPU also needs an NVIDIA driver of branch %u.",
			    fb_last_branch(last));
	else
		fb_text_add(text, "%s also needs a newer driver, for CUDA %u.%u at least.",
			    driver_knows_gpu(gpu) ? "A build made with the same CUDA" : "The GPU",
			    FB_DOTTED_CUDA(release->cuda));
}

/* The package replaces the driver's libraries, but not its kernel module, which must know the GPU.
 */
static void add_compat_remedy(struct fb_store *store, struct fb_list *list,
			      const struct fatbin_gpu *gpu, bool windows_code,
			      const struct fb_release *release)
{
	uint32_t last = fb_last_driver(gpu, windows_code);
	bool needed = last && release->cuda > last;
	struct fb_text text = { 0 };

	if (needed && release->cuda > fb_last_compat(gpu))
		return;
	if (!gpu->forward_compatible || has_windows_driver(gpu, windows_code) ||
	    !gpu->driver_cuda || gpu->driver_cuda >= release->cuda ||
	    !(needed || driver_knows_gpu(gpu)))
		return;
	fb_text_add(&text,
		    "%s, install NVIDIA's package cuda-compat-%u-%u and put its directory first in "
		    "LD_LIBRARY_PATH.",
		    needed ? "On the last JetPack for this board" : "If the driver has to stay",
		    FB_DOTTED_CUDA(release->cuda));
	fb_add_worded_remedy(store, list,
			     (struct fatbin_remedy){ .kind = FATBIN_REMEDY_COMPAT,
						     .driver_cuda = release->cuda },
			     &text);
}

/* A Jetson has no driver past its last, and a GPU that was dropped needs its last branch. */
static void add_driver_remedy(struct fb_store *store, struct fb_list *list,
			      const struct fatbin_gpu *gpu, bool windows_code,
			      const struct fb_release *release, struct fb_text *text)
{
	uint32_t last = fb_last_driver(gpu, windows_code);
	struct fb_list unwanted = { 0 };

	if (is_past_last_driver(gpu, last))
		release = fb_release(last);
	fb_add_worded_remedy(
		store, last && release->cuda > last ? &unwanted : list,
		(struct fatbin_remedy){ .kind = FATBIN_REMEDY_DRIVER,
					.driver_cuda = release->cuda,
					.driver = fb_driver_name(gpu, windows_code, release) },
		text);
}

void fb_add_driver_remedies(struct fb_store *store, struct fb_list *list,
			    const struct fatbin_gpu *gpu, bool windows_code,
			    const struct fb_release *release)
{
	struct fb_text text = { 0 };

	say_install(gpu, windows_code, release, &text);
	add_driver_remedy(store, list, gpu, windows_code, release, &text);
	add_compat_remedy(store, list, gpu, windows_code, release);
}

static void say_units_mended(const struct fb_assessment *assessment, struct fb_text *text)
{
	unsigned long long mended = 0;
	unsigned long long left = 0;

	for (size_t i = 0; i < assessment->problem_count; i++) {
		const struct fb_problem *problem = &assessment->problems[i];

		*(FB_CAUSE_BIT(problem->cause) & assessment->mendable ? &mended : &left) +=
			problem->units;
	}
	if (mended && left && !(assessment->causes & FB_DRIVER_MISFITS))
		fb_text_add(text, " That mends %llu of the %llu units.", mended, mended + left);
	else
		fb_text_add(text, " That does not settle everything.");
}

void fb_add_mending_driver(struct fb_store *store, struct fb_list *list,
			   const struct fb_assessment *assessment)
{
	const struct fb_release *release = assessment->mending_driver;
	bool windows_code = assessment->question.file->windows;
	bool enough = assessment->driver_effect != FB_DRIVER_IS_NOT_ENOUGH;
	const struct fatbin_gpu *gpu = assessment->gpu;
	struct fb_text text = { 0 };

	(enough ? say_install : say_also_needs)(gpu, windows_code, release, &text);
	if (assessment->driver_effect == FB_DRIVER_MENDS_SOME)
		say_units_mended(assessment, &text);
	add_driver_remedy(store, list, gpu, windows_code, release, &text);
	if (enough || fb_is_jetson(gpu->cc))
		add_compat_remedy(store, list, gpu, windows_code, release);
}

void fb_say_driver_is_no_help(const struct fb_assessment *assessment, struct fb_text *text)
{
	const struct fb_question *question = &assessment->question;
	enum fb_driver_effect effect = assessment->driver_effect;

	if (assessment->causes & FB_GPU_MISFITS || effect == FB_DRIVER_MENDS_SOME ||
	    assessment->others_want_driver)
		return;
	if (effect == FB_DRIVER_MAY_HELP)
		fb_text_add(text, " Whether a newer driver would load it is not known.");
	else if (effect == FB_DRIVER_IS_NOT_ENOUGH)
		fb_text_add(text, " A newer driver alone will not help.");
	else if (question->driver == question->last_driver && !assessment->gpu->driver_assumed)
		fb_text_add(text, " A newer driver will not help: keep this one, which is the last "
				  "for this GPU.");
	else
		fb_text_add(text, " A newer driver will not help.");
}
