/* The remedy for whoever has the source. */
#include <stdio.h>

#include "explain/install_parts.h"
#include "explain/wording.h"

static bool has_cause(const struct fb_assessment *assessment, enum fatbin_cause cause)
{
	return assessment->causes & FB_CAUSE_BIT(cause);
}

static bool concerns_loose_code(const struct fb_assessment *assessment)
{
	bool loose = false;

	for (size_t i = 0; i < assessment->problem_count; i++) {
		const struct fb_outcome *example = &assessment->problems[i].example;

		if (example->container && !example->container->api.loose)
			return false;
		loose |= example->container != NULL;
	}
	return loose;
}

/* The toolkits whose output loads under the driver that the GPU has, or is to get. */
static struct fb_span loadable_toolkits(const struct fb_assessment *assessment)
{
	uint32_t driver = assessment->question.driver;

	if (has_cause(assessment, FATBIN_CAUSE_GPU_DROPPED))
		driver = assessment->question.last_driver;
	if (driver >= fb_newest_release()->cuda || has_cause(assessment, FATBIN_CAUSE_GPU_TOO_NEW))
		return (struct fb_span){ 0, FB_OPEN_END };
	if (has_cause(assessment, FATBIN_CAUSE_COMPRESSION) || concerns_loose_code(assessment))
		return (struct fb_span){ 0, driver };
	return fb_toolkits_for_driver(driver);
}

static void say_toolkits(const struct fb_assessment *assessment, char suffix, struct fb_text *text)
{
	struct fb_span toolkits = fb_toolkits_for_gpu(assessment->gpu);
	struct fb_span loadable;

	if (fb_span_is_empty(toolkits)) {
		fb_text_add(text, "With a CUDA toolkit that knows this GPU");
		return;
	}
	/* Targets with a suffix came with CUDA 12. */
	if (suffix && toolkits.first < FB_CUDA(12, 0))
		toolkits.first = FB_CUDA(12, 0);
	loadable = fb_span_overlap(toolkits, loadable_toolkits(assessment));
	if (!fb_span_is_empty(loadable))
		toolkits = loadable;
	if (toolkits.last != FB_OPEN_END && fb_newest_toolkit(toolkits))
		toolkits.last = fb_newest_toolkit(toolkits);
	fb_text_add(text, "With ");
	fb_say_toolkits(text, toolkits);
}

/* There is no compute_21, and the lists cannot pair sm_21 with compute_20. */
static uint32_t virtual_target(uint32_t cc)
{
	return cc == 21 ? 20 : cc;
}

static void say_gencode(struct fb_text *text, uint32_t cc, const char *ending)
{
	fb_text_add(text, "-gencode arch=compute_%u%s,code=sm_%u%s", virtual_target(cc), ending, cc,
		    ending);
}

void fb_say_gencode(struct fb_text *text, uint32_t cc)
{
	say_gencode(text, cc, "");
}

static void say_flags(const struct fb_assessment *assessment, const char *ending,
		      struct fb_text *text)
{
	uint32_t cc = assessment->question.cc;
	uint32_t virtual = virtual_target(cc);

	fb_text_add(text, ", add ");
	say_gencode(text, cc, ending);
	fb_text_add(text, " (CMake: %u%s-real; TORCH_CUDA_ARCH_LIST: %u.%u%s", virtual, ending,
		    FB_DOTTED(virtual), ending);
	if (assessment->question.file->windows)
		fb_text_add(text, "; Visual Studio's Code Generation: compute_%u%s,sm_%u%s",
			    virtual, ending, cc, ending);
	fb_text_add(text, ")%s.",
		    assessment->judgement.relinked ? ", when compiling and when linking" : "");
}

static void say_other_changes(const struct fb_assessment *assessment, struct fb_text *text)
{
	static const char *const changes[FB_CAUSE_LIMIT] = {
		[FATBIN_CAUSE_COMPRESSION] = "Leave out --compress-mode, or set it to speed.",
		[FATBIN_CAUSE_CONCATENATED] = "Leave out --concat.",
		[FATBIN_CAUSE_PTX_32_BIT] = "Build a 64-bit program.",
		[FATBIN_CAUSE_PTX_NOT_ASCII] =
			"Build where the path is plain ASCII, or without -G and -lineinfo.",
	};

	for (size_t i = 0; i < assessment->problem_count; i++) {
		const struct fb_problem *problem = &assessment->problems[i];
		const char *change = changes[problem->example.cause == FB_DOUBT_CONCATENATED
						     ? FATBIN_CAUSE_CONCATENATED
						     : problem->cause];

		if (change)
			fb_text_add(text, "%s ", change);
	}
}

/* Whether the file has the target, and only its toolkit or its options are at fault. */
static bool keeps_its_targets(const struct fb_assessment *assessment, const char *wanted)
{
	const uint32_t of_toolkit = FB_DRIVER_MISFITS | FB_CAUSE_BIT(FATBIN_CAUSE_CUBIN_TOO_NEW) |
				    FB_CAUSE_BIT(FATBIN_CAUSE_COMPRESSION) |
				    FB_CAUSE_BIT(FATBIN_CAUSE_CONCATENATED);
	const fatbin_targets *targets = assessment->question.file->info.targets;
	const struct fatbin_target *target;

	if (!assessment->causes || assessment->causes & ~of_toolkit)
		return false;
	for (size_t i = 0; (target = fatbin_targets_get(targets, i)); i++)
		if (strcmp(target->name, wanted) == 0)
			return true;
	return false;
}

void fb_add_rebuild_remedy(struct fb_store *store, struct fb_list *list,
			   const struct fb_assessment *assessment, char suffix)
{
	struct fatbin_remedy remedy = { .kind = FATBIN_REMEDY_REBUILD };
	bool has_code = fatbin_targets_get(assessment->question.file->info.targets, 0);
	uint32_t cc = assessment->question.cc;
	char ending[2] = { suffix, '\0' };
	struct fb_text text = { 0 };
	char target[32];

	snprintf(target, sizeof(target), "sm_%u%s", cc, ending);
	say_other_changes(assessment, &text);
	say_toolkits(assessment, suffix, &text);
	if (!has_code || keeps_its_targets(assessment, target))
		fb_text_add(&text, ", build it again.");
	else if (concerns_loose_code(assessment))
		fb_text_add(&text, ", compile the code that it embeds again, with -arch=%s.",
			    target);
	else
		say_flags(assessment, ending, &text);
	remedy.target = has_code ? target : NULL;
	fb_add_worded_remedy(store, list, remedy, &text);
}
