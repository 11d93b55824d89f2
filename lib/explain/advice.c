/* What helps. A remedy is offered only if judging the file again with it gives a good verdict. */
#include "device/machine.h"
#include "explain/result.h"

static fb_status advise(struct fb_case *c, enum fatbin_advice_kind kind, struct fb_text *text)
{
	struct fatbin_advice *advice = &c->result->advice[c->result->advice_count];

	if (!text->length && !text->failed)
		return FATBIN_OK;
	advice->kind = kind;
	FB_TRY(fb_keep_text(c, text, &advice->text));
	c->result->advice_count++;
	return FATBIN_OK;
}

static fb_status would_load(const struct fb_case *c, const struct fb_question *question,
			    bool *loads)
{
	struct fb_judgement judgement;

	FB_TRY(fb_judge(question, &judgement, c->error));
	*loads = fb_loads(judgement.verdict);
	return FATBIN_OK;
}

static uint32_t last_driver(const struct fb_case *c)
{
	return c->architecture ? c->architecture->last_driver : 0;
}

static uint32_t last_toolkit(const struct fb_case *c)
{
	return c->architecture ? c->architecture->last_toolkit : 0;
}

static bool is_jetson(const struct fb_case *c)
{
	return c->architecture && c->architecture->board == FB_BOARD_TEGRA;
}

static fb_status advise_environment(struct fb_case *c, bool *helps)
{
	struct fb_question question = c->question;
	struct fb_text text = { 0 };

	*helps = false;
	if (question.jit == FATBIN_JIT_AUTO)
		return FATBIN_OK;
	question.jit = FATBIN_JIT_AUTO;
	FB_TRY(would_load(c, &question, helps));
	if (*helps)
		fb_text_add(&text, "Unset %s in the environment; the code then loads.",
			    c->question.jit == FATBIN_JIT_FORCE
				    ? "CUDA_FORCE_PTX_JIT and CUDA_FORCE_JIT"
			    : c->question.jit == FATBIN_JIT_OFF
				    ? "CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT"
				    : "CUDA_FORCE_PTX_JIT and CUDA_DISABLE_PTX_JIT");
	return advise(c, FATBIN_ADVICE_FIX, &text);
}

static void say_which_driver(const struct fb_case *c, struct fb_text *text)
{
	const struct fb_release *oldest = c->oldest_driver;
	uint32_t last = last_driver(c);

	if (is_jetson(c)) {
		fb_text_add(text, "Install a JetPack with CUDA %u.%u or later.",
			    FB_DOTTED_CUDA(oldest->cuda));
		return;
	}
	if (c->question.driver > oldest->cuda) {
		fb_text_add(text, "Install an NVIDIA driver of branch %u.",
			    fb_release(last)->branch);
		return;
	}
	fb_text_add(text, "Update the NVIDIA driver to %s or later (CUDA %u.%u)",
		    fb_driver_name(c, oldest), FB_DOTTED_CUDA(oldest->cuda));
	if (last)
		fb_text_add(text, ", but not past CUDA %u.%u: later drivers drop this GPU",
			    FB_DOTTED_CUDA(last));
	fb_text_add(text, ".");
}

/* For a file that no driver loads. The present driver may be a second fault. */
static void say_what_a_driver_does(const struct fb_case *c, struct fb_text *text)
{
	enum fb_cause cause = c->judgement.outcome.cause;
	uint32_t last = last_driver(c);

	if (cause == FB_CAUSE_GPU_DROPPED) {
		fb_text_add(text, " The GPU also needs an NVIDIA driver of branch %u.",
			    fb_release(last)->branch);
	} else if (cause == FB_CAUSE_GPU_TOO_NEW) {
		const struct fb_release *first = fb_release_for_isa(c->architecture->first_isa);

		fb_text_add(text, " The GPU also needs a newer driver, for CUDA %u.%u at least.",
			    FB_DOTTED_CUDA(first->cuda));
	} else if (c->newer_driver_may_help) {
		fb_text_add(text, " Whether a newer driver would load it is not known.");
	} else if (last && c->question.driver == last && !c->gpu->driver_assumed) {
		fb_text_add(text, " A newer driver will not help: keep this one, which is the last "
				  "for this GPU.");
	} else {
		fb_text_add(text, " A newer driver%s will not help.",
			    cause == FB_CAUSE_NO_IMAGE ? "" : " alone");
	}
}

static void say_which_build(const struct fb_case *c, struct fb_text *text)
{
	const fatbin_file *file = c->question.file;
	uint32_t last = last_toolkit(c);

	if (file->dispatches)
		fb_text_add(text,
			    "This library of NVIDIA's cannot be rebuilt. Use a release of it that "
			    "supports compute capability %u.%u, if there is one, or another GPU.",
			    FB_DOTTED(c->question.cc));
	else
		fb_text_add(text, "Get a build for this GPU (compute capability %u.%u).",
			    FB_DOTTED(c->question.cc));
	if (last && (file->toolkit > last || file->info.runtime_version > last))
		fb_text_add(text,
			    " It was made with a CUDA toolkit that has dropped %s GPUs; "
			    "CUDA %u.%u is the last that supports this one.",
			    c->architecture->name, FB_DOTTED_CUDA(last));
	say_what_a_driver_does(c, text);
}

static fb_status advise_user(struct fb_case *c)
{
	struct fb_text text = { 0 };
	bool needs_older = c->oldest_driver && c->question.driver > c->oldest_driver->cuda;

	if (c->oldest_driver &&
	    (!needs_older || c->judgement.outcome.cause == FB_CAUSE_GPU_DROPPED))
		say_which_driver(c, &text);
	else
		say_which_build(c, &text);
	return advise(c, FATBIN_ADVICE_FIX, &text);
}

static fb_status advise_other_gpu(struct fb_case *c)
{
	const struct fb_gpu *own = (const struct fb_gpu *)c->gpu;
	struct fb_question question = c->question;
	const struct fatbin_gpu *other = NULL;
	struct fb_text text = { 0 };
	bool loads = false;

	for (size_t i = 0; own->has_siblings && !loads && i < own->machine->gpus.count; i++) {
		other = fatbin_machine_gpu(own->machine, i);
		fb_set_gpu(&question, other);
		if (other->cc != c->gpu->cc && (other->uuid || other->index >= 0))
			FB_TRY(would_load(c, &question, &loads));
	}
	if (!loads)
		return FATBIN_OK;
	fb_text_add(&text,
		    "It loads on the %s in this machine. Set CUDA_VISIBLE_DEVICES=", other->name);
	if (other->uuid)
		fb_text_add(&text, "%s to use only that GPU.", other->uuid);
	else
		fb_text_add(
			&text,
			"%d to use only that GPU (CUDA's numbers can differ from nvidia-smi's).",
			other->index);
	return advise(c, FATBIN_ADVICE_FIX, &text);
}

/* The newest toolkit that targets the GPU and whose programs this driver runs; 0 if any will do. */
static uint32_t newest_usable_toolkit(const struct fb_case *c)
{
	enum fb_cause cause = c->judgement.outcome.cause;
	uint32_t driver = c->question.driver;
	uint32_t last = last_toolkit(c);

	if (driver == FB_NEWEST_DRIVER || cause == FB_CAUSE_GPU_DROPPED ||
	    cause == FB_CAUSE_GPU_TOO_NEW)
		return last;
	/* From 11 on, machine code runs on any driver of its toolkit's major version. */
	if (driver >= FB_CUDA(11, 0) && cause != FB_CAUSE_ZSTD)
		driver = fb_release(driver / 1000 * 1000 + 999)->cuda;
	if (!last && driver >= fb_newest_release()->cuda)
		return 0;
	return last && last < driver ? last : driver;
}

static void say_toolkits(const struct fb_case *c, struct fb_text *text)
{
	uint32_t first = c->architecture ? c->architecture->first_toolkit : 0;
	uint32_t last = newest_usable_toolkit(c);

	if (!first)
		fb_text_add(text, "With a CUDA toolkit that knows this GPU");
	else if (!last || last < first)
		fb_text_add(text, "With CUDA %u.%u%s", FB_DOTTED_CUDA(first),
			    last_toolkit(c) ? "" : " or later");
	else if (first == last)
		fb_text_add(text, "With CUDA %u.%u", FB_DOTTED_CUDA(first));
	else
		fb_text_add(text, "With CUDA %u.%u to %u.%u", FB_DOTTED_CUDA(first),
			    FB_DOTTED_CUDA(last));
}

static void say_flags(const struct fb_case *c, struct fb_text *text)
{
	uint32_t cc = c->question.cc;
	/* There is no compute_21, and the lists cannot pair sm_21 with compute_20. */
	uint32_t virtual = cc == 21 ? 20 : cc;

	say_toolkits(c, text);
	fb_text_add(text,
		    ", add -gencode arch=compute_%u,code=sm_%u (CMake: %u-real; "
		    "TORCH_CUDA_ARCH_LIST: %u.%u",
		    virtual, cc, virtual, FB_DOTTED(virtual));
	if (c->question.file->windows)
		fb_text_add(text, "; Visual Studio's Code Generation: compute_%u,sm_%u", virtual,
			    cc);
	fb_text_add(text, ")%s.", c->judgement.relinked ? ", when compiling and when linking" : "");
}

static fb_status advise_builder(struct fb_case *c)
{
	enum fb_cause cause = c->judgement.outcome.cause;
	struct fb_text text = { 0 };

	if (c->question.file->dispatches || cause == FB_DOUBT_GPU ||
	    ((cause == FB_CAUSE_GPU_DROPPED || cause == FB_CAUSE_GPU_TOO_NEW) && c->oldest_driver))
		return FATBIN_OK;
	if (cause == FB_CAUSE_ZSTD)
		fb_text_add(&text, "Leave out --compress-mode, or set it to speed. ");
	if (cause == FB_CAUSE_NARROW_PTX)
		fb_text_add(&text, "Build a 64-bit program. ");
	if (cause == FB_CAUSE_NOT_ASCII)
		fb_text_add(&text,
			    "Build in a directory whose path is plain ASCII, or without -G and "
			    "-lineinfo. ");
	say_flags(c, &text);
	return advise(c, FATBIN_ADVICE_REBUILD, &text);
}

static fb_status note_symptom(struct fb_case *c)
{
	uint32_t runtime = c->question.file->info.runtime_version;
	int code = c->judgement.outcome.cuda_error;
	struct fb_text text = { 0 };

	if (!runtime || runtime > FB_CUDA(10, 0) || !fb_cuda_error_before_10_1(code))
		return FATBIN_OK;
	if (runtime < FB_CUDA(9, 0) && code == FB_CUDA_NO_IMAGE)
		fb_text_add(&text, "Its old runtime usually reports this as \"invalid device "
				   "function\" (8).");
	else
		fb_text_add(&text, "Runtimes up to 10.0 give this error the number %d.",
			    fb_cuda_error_before_10_1(code));
	return advise(c, FATBIN_ADVICE_NOTE, &text);
}

static fb_status note_costs(struct fb_case *c)
{
	const struct fb_image *image = c->judgement.outcome.image;
	const struct fatbin_target *target = image->api.target;
	struct fb_text text = { 0 };

	if (c->judgement.verdict == FATBIN_VERDICT_JIT)
		fb_text_add(&text,
			    "The first start is slower, by seconds to minutes; the driver then "
			    "caches its work.");
	else if (target->cc < c->question.cc && !c->question.file->dispatches)
		fb_text_add(&text,
			    "%s code loads here without delay; a build for sm_%u may run "
			    "faster.",
			    target->name, c->question.cc);
	FB_TRY(advise(c, FATBIN_ADVICE_NOTE, &text));
	if (c->judgement.excused && !c->question.file->dispatches)
		fb_text_add(&text,
			    "Some of its code is built for other GPUs only. This verdict assumes "
			    "that the program does not use that code here.");
	return advise(c, FATBIN_ADVICE_NOTE, &text);
}

fb_status fb_write_advice(struct fb_case *c)
{
	bool solved;

	if (c->judgement.verdict == FATBIN_VERDICT_NONE)
		return FATBIN_OK;
	if (fb_loads(c->judgement.verdict))
		return note_costs(c);
	if (c->judgement.verdict == FATBIN_VERDICT_UNKNOWN)
		return advise_builder(c);
	FB_TRY(advise_environment(c, &solved));
	if (solved)
		return FATBIN_OK;
	FB_TRY(advise_user(c));
	FB_TRY(advise_other_gpu(c));
	FB_TRY(advise_builder(c));
	return note_symptom(c);
}
