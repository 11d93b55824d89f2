/* The remedies of one file in words. lib/match has found that each removes its cause. */
#include <stdio.h>

#include "explain/wording.h"

#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@"

static void add_environment_remedy(struct fb_store *store, struct fb_list *list,
				   const struct fb_assessment *assessment)
{
	enum fatbin_jit jit = assessment->question.jit;
	struct fb_text text = { 0 };

	fb_text_add(&text, "Unset %s in the environment%s.",
		    jit == FATBIN_JIT_FORCE ? "CUDA_FORCE_PTX_JIT and CUDA_FORCE_JIT"
		    : jit == FATBIN_JIT_OFF ? "CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT"
					    : "CUDA_FORCE_PTX_JIT and CUDA_DISABLE_PTX_JIT",
		    assessment->environment_is_enough ? "; the code then loads" : "");
	fb_add_worded_remedy(store, list,
			     (struct fatbin_remedy){ .kind = FATBIN_REMEDY_ENVIRONMENT }, &text);
}

/* One word for a POSIX shell, which no program takes for an option. */
static void say_path(const char *path, const char *ending, struct fb_text *text)
{
	const char *quote = path[strspn(path, SAFE_IN_SHELL)] ? "'" : "";

	fb_text_add(text, "%s%s", quote, *path == '-' ? "./" : "");
	for (; *path; path++) {
		if (*path == '\'')
			fb_text_add(text, "'\\''");
		else
			fb_text_add(text, "%c", *path);
	}
	fb_text_add(text, "%s%s", ending, quote);
}

static bool is_printable(const char *text)
{
	size_t length;

	while ((length = fatbin_printable_length(text)))
		text += length;
	return !*text;
}

static void add_edit_remedy(struct fb_store *store, struct fb_list *list,
			    const struct fb_assessment *assessment)
{
	const struct fb_question *question = &assessment->question;
	struct fatbin_remedy remedy = { .kind = FATBIN_REMEDY_EDIT };
	struct fb_text command = { 0 };
	struct fb_text text = { 0 };
	char target[32];

	snprintf(target, sizeof(target), "sm_%u", question->cc);
	remedy.target = target;
	fb_text_add(&text, "Make a copy with its PTX compiled ahead of time, and use that in its "
			   "place. \"fatedit add\" does so with the ptxas of a CUDA toolkit.");
	if (assessment->path && is_printable(assessment->path)) {
		fb_text_add(&command, "fatedit add --gpu %u.%u ", FB_DOTTED(question->cc));
		if (question->driver != FB_NEWEST_DRIVER)
			fb_text_add(&command, "--driver %u.%u ", FB_DOTTED_CUDA(question->driver));
		say_path(assessment->path, "", &command);
		fb_text_add(&command, " -o ");
		say_path(assessment->path, ".new", &command);
		remedy.command = fb_store_text(store, &command);
	}
	fb_add_worded_remedy(store, list, remedy, &text);
}

static void add_other_build_remedy(struct fb_store *store, struct fb_list *list,
				   const struct fb_assessment *assessment)
{
	const struct fb_question *question = &assessment->question;
	const struct fb_architecture *architecture = fb_architecture(question->cc);
	uint32_t last = architecture ? architecture->last_toolkit : 0;
	struct fb_text text = { 0 };

	if (question->origin == FB_ORIGIN_VENDOR)
		fb_text_add(&text,
			    "This library of NVIDIA's cannot be rebuilt. Use a release of it that "
			    "supports compute capability %u.%u, if there is one, or another GPU.",
			    FB_DOTTED(question->cc));
	else
		fb_text_add(&text, "Get a build for this GPU (compute capability %u.%u).",
			    FB_DOTTED(question->cc));
	if (last && (question->file->toolkit > last || fb_runtime_drops_gpu(question)))
		fb_text_add(&text,
			    " It was made with a CUDA toolkit that has dropped %s GPUs; "
			    "CUDA %u.%u is the last that supports this one.",
			    architecture->name, FB_DOTTED_CUDA(last));
	fb_say_driver_is_no_help(assessment, &text);
	fb_add_worded_remedy(store, list,
			     (struct fatbin_remedy){ .kind = FATBIN_REMEDY_OTHER_BUILD }, &text);
}

void fb_add_other_gpu_remedy(struct fb_store *store, struct fb_list *list,
			     const struct fatbin_gpu *other)
{
	struct fb_text text = { 0 };

	fb_text_add(&text, "It loads on the %s in this machine. Set CUDA_VISIBLE_DEVICES=",
		    *other->name ? other->name : "other GPU");
	if (other->uuid)
		fb_text_add(&text, "%s to use only that GPU.", other->uuid);
	else
		fb_text_add(
			&text,
			"%d to use only that GPU (CUDA's numbers can differ from nvidia-smi's).",
			other->index);
	fb_add_worded_remedy(store, list, (struct fatbin_remedy){ .kind = FATBIN_REMEDY_OTHER_GPU },
			     &text);
}

void fb_add_file_remedies(struct fb_store *store, struct fb_list *list,
			  const struct fb_assessment *assessment, unsigned kinds)
{
	bool driver = kinds & FB_REMEDY_BIT(FATBIN_REMEDY_DRIVER);
	bool driver_first = assessment->driver_effect != FB_DRIVER_IS_NOT_ENOUGH;

	if (kinds & FB_REMEDY_BIT(FATBIN_REMEDY_ENVIRONMENT))
		add_environment_remedy(store, list, assessment);
	if (driver && driver_first)
		fb_add_mending_driver(store, list, assessment);
	if (kinds & FB_REMEDY_BIT(FATBIN_REMEDY_EDIT))
		add_edit_remedy(store, list, assessment);
	if (kinds & FB_REMEDY_BIT(FATBIN_REMEDY_OTHER_BUILD))
		add_other_build_remedy(store, list, assessment);
	if (driver && !driver_first)
		fb_add_mending_driver(store, list, assessment);
	if (kinds & FB_REMEDY_BIT(FATBIN_REMEDY_OTHER_GPU))
		fb_add_other_gpu_remedy(store, list, assessment->other_gpu);
	if (kinds & FB_REMEDY_BIT(FATBIN_REMEDY_REBUILD))
		fb_add_rebuild_remedy(store, list, assessment, 0);
}
