#include "set/weigh.h"

#include <stdlib.h>

#include "set/compilers.h"

#define IMAGE_CAUSES (FB_CAUSE_BIT(FATBIN_CAUSE_GPU_TOO_OLD) | FB_CAUSE_BIT(FATBIN_CAUSE_NO_IMAGE))

static bool uses_own_driver(const fatbin_set *set, const struct fatbin_gpu *gpu)
{
	uint32_t level = set->own_driver.cuda;
	uint32_t last = fb_last_compat(gpu);

	if (!level || level == gpu->driver_cuda)
		return false;
	return (set->own_driver_is_loaded && gpu->live) ||
	       (gpu->forward_compatible && level > fb_driver_level(gpu) &&
		(!last || level <= last));
}

static const char *usual_platform(const fatbin_set *set, const struct fatbin_gpu *gpu)
{
	for (size_t i = 0; i < set->platforms.count; i++)
		if (fb_after_prefix(set->platforms.items[i],
				    gpu->arm_host ? "linux/arm64" : "linux/amd64"))
			return set->platforms.items[i];
	return NULL;
}

fb_status fb_start_weighing(const fatbin_set *set, const struct fatbin_gpu *gpu,
			    const struct fatbin_check_options *options,
			    struct fb_weighing *weighing, struct fatbin_error *error)
{
	*weighing = (struct fb_weighing){ .set = set, .gpu = gpu };
	if (!set->is_read)
		return fb_fail(error, FATBIN_ERROR_ARGUMENT, "the set has not been read");
	FB_TRY(fb_copy_options(&weighing->options, sizeof(weighing->options), options, error));
	FB_TRY(fb_check_flags(weighing->options.flags, error));
	weighing->options.size = sizeof(weighing->options);
	weighing->options.flags =
		options ? options->flags & ~(uint64_t)FATBIN_CHECK_AS_PART : set->options.flags;
	if (uses_own_driver(set, gpu)) {
		fb_gpu_with_driver(gpu, &set->own_driver, &weighing->gpu_with_own_driver);
		weighing->gpu = &weighing->gpu_with_own_driver.api;
	}
	if (!(weighing->options.flags & FATBIN_CHECK_STRICT))
		weighing->platform = usual_platform(set, gpu);
	weighing->standings = calloc(set->members.count + 1, sizeof(*weighing->standings));
	weighing->scope_verdicts = calloc(set->scopes.count + 1, sizeof(*weighing->scope_verdicts));
	weighing->chosen = calloc(set->parts.count + 1, sizeof(void *));
	return weighing->standings && weighing->scope_verdicts && weighing->chosen
		       ? FATBIN_OK
		       : fb_no_memory(error);
}

void fb_release_weighing(struct fb_weighing *weighing)
{
	free(weighing->standings);
	free(weighing->scope_verdicts);
	free(weighing->chosen);
}

/* A guarded library is not used on a GPU that it was not built for, so no other cause matters. */
static bool lacks_image(const fb_member *member, uint32_t causes)
{
	if (member->evidence == FB_EVIDENCE_GUARDED && causes & IMAGE_CAUSES)
		return true;
	return causes && !(causes & ~(IMAGE_CAUSES | FB_DOUBTS));
}

fb_status fb_judge_member(struct fb_weighing *weighing, const fb_member *member, uint32_t driver,
			  struct fatbin_error *error)
{
	struct fatbin_check_options options = fb_options_for(weighing, member);
	struct fb_standing *standing = fb_standing_of(weighing, member);
	struct fb_judgement judgement;
	struct fb_question question;
	fb_status status;

	*standing = (struct fb_standing){ .verdict = FATBIN_VERDICT_UNKNOWN };
	if (!member->file)
		return FATBIN_OK;
	FB_TRY(fb_ask(member->file, weighing->gpu, &options, &question, error));
	if (driver) {
		question.driver = driver;
		question.driver_sees_it = false;
	}
	standing->verdict = FATBIN_VERDICT_FAILS;
	if (member->is_stub_driver || fb_failing_compiler(member, question.cc, question.driver))
		return FATBIN_OK;
	status = fb_judge(&question, &judgement, NULL);
	if (status == FATBIN_ERROR_MEMORY)
		return fb_no_memory(error);
	standing->verdict = status ? FATBIN_VERDICT_UNKNOWN : judgement.verdict;
	standing->lacks_image = !status && lacks_image(member, judgement.causes);
	if (member->api.need != FATBIN_NEED_ALTERNATIVE || !fb_blocks(standing->verdict))
		return FATBIN_OK;
	question.driver = FB_NEWEST_DRIVER;
	question.driver_sees_it = true;
	status = fb_judge(&question, &judgement, NULL);
	standing->misses_image = !status && judgement.causes & IMAGE_CAUSES;
	return status == FATBIN_ERROR_MEMORY ? fb_no_memory(error) : FATBIN_OK;
}

/* How a file fares together with the libraries that count only if it does. */
static struct fb_standing stand_together(const struct fb_weighing *weighing, const fb_member *head)
{
	struct fb_standing together = *fb_standing_of(weighing, head);
	bool has_no_image =
		together.lacks_image || (fb_is_host_extra(head) && fb_blocks(together.verdict));
	bool has_other_fault = false;

	for (size_t i = 0; i <= head->followers.count; i++) {
		const fb_member *member = i ? head->followers.items[i - 1] : head;
		const struct fb_standing *own = fb_standing_of(weighing, member);
		bool is_extra = member->api.missing && head->api.need == FATBIN_NEED_OPTIONAL &&
				(fb_is_host_extra(head) || has_no_image);

		together.verdict = fatbin_verdict_worse(together.verdict, own->verdict);
		together.lacks_image |= own->lacks_image || is_extra;
		together.misses_image |= own->misses_image;
		has_other_fault |= !own->lacks_image && !is_extra && !fb_loads(own->verdict) &&
				   own->verdict != FATBIN_VERDICT_NONE;
	}
	/* A module without an image is never loaded, so nothing else about it matters. */
	together.lacks_image = has_no_image || (together.lacks_image && !has_other_fault);
	return together;
}

/* The lower, the better. Among failures, one that has an image may yet be mended. */
static unsigned rank_of(struct fb_standing standing, bool is_host_only)
{
	static const unsigned ranks[] = {
		[FATBIN_VERDICT_NATIVE] = 0,  [FATBIN_VERDICT_JIT] = 1,
		[FATBIN_VERDICT_UNKNOWN] = 2, [FATBIN_VERDICT_PARTIAL] = 3,
		[FATBIN_VERDICT_FAILS] = 4,   [FATBIN_VERDICT_NONE] = 5,
	};

	if (is_host_only && standing.verdict == FATBIN_VERDICT_NONE)
		return 0;
	return 2 * ranks[standing.verdict] + standing.misses_image;
}

static const fb_member *choose_head(const struct fb_weighing *weighing, const struct fb_part *part)
{
	const fb_member *best = NULL;
	unsigned best_rank = 0;

	for (size_t i = 0; i < part->heads.count; i++) {
		const fb_member *head = part->heads.items[i];
		unsigned rank = rank_of(stand_together(weighing, head), part->is_host_only);

		/* Of equals, the one for the oldest runtime asks the least of the driver. */
		if (head->is_eligible &&
		    (!best || rank < best_rank ||
		     (rank == best_rank &&
		      head->file->info.runtime_version < best->file->info.runtime_version))) {
			best = head;
			best_rank = rank;
		}
	}
	return best;
}

static bool is_on_platform(const struct fb_weighing *weighing, const fb_member *member)
{
	const char *own = member->api.platform;
	size_t length = weighing->platform ? strlen(weighing->platform) : 0;

	if (!length || !own)
		return true;
	for (; (own = strstr(own, weighing->platform)); own++)
		if (!own[length] || own[length] == ',')
			return true;
	return false;
}

static void count_with_followers(struct fb_weighing *weighing, const fb_member *head)
{
	for (size_t i = 0; i <= head->followers.count; i++) {
		const fb_member *member = i ? head->followers.items[i - 1] : head;
		struct fb_standing *standing = fb_standing_of(weighing, member);
		enum fatbin_verdict *scope = &weighing->scope_verdicts[member->scope->position];

		standing->counts = true;
		standing->is_excused = false;
		*scope = fatbin_verdict_worse(*scope, standing->verdict);
		weighing->verdict = fatbin_verdict_worse(weighing->verdict, standing->verdict);
	}
}

/* A missing library has no package, and is the trouble of each that links it. */
static void charge_missing(struct fb_weighing *weighing)
{
	const struct fb_sequence *members = &weighing->set->members;

	for (size_t i = 0; i < members->count; i++) {
		const fb_member *member = members->items[i];
		enum fatbin_verdict *scope = &weighing->scope_verdicts[member->scope->position];

		for (size_t k = 0; weighing->standings[i].counts && k < member->links.count; k++) {
			const fb_member *library = member->links.items[k];

			if (library->api.missing)
				*scope = fatbin_verdict_worse(
					*scope, fb_standing_of(weighing, library)->verdict);
		}
	}
}

static void count_parts(struct fb_weighing *weighing)
{
	const struct fb_sequence *parts = &weighing->set->parts;

	for (size_t i = 0; i < parts->count; i++) {
		const struct fb_part *part = parts->items[i];
		const fb_member *head = weighing->chosen[i] = choose_head(weighing, part);

		if (!head || !is_on_platform(weighing, head))
			weighing->chosen[i] = NULL;
		else if (part->is_optional && stand_together(weighing, head).lacks_image)
			fb_standing_of(weighing, head)->is_excused =
				!fb_standing_of(weighing, head)->counts;
		/* What is seldom used does not make the whole wait for the compiler. */
		else if (part->evidence != FB_EVIDENCE_GUARDED ||
			 stand_together(weighing, head).verdict != FATBIN_VERDICT_JIT ||
			 weighing->verdict == FATBIN_VERDICT_NONE)
			count_with_followers(weighing, head);
	}
	/* A package of nothing but narrow modules needs one of them. */
	for (size_t i = 0; i < parts->count; i++) {
		enum fb_evidence evidence = ((const struct fb_part *)parts->items[i])->evidence;
		const fb_member *head = weighing->chosen[i];

		if (head && fb_standing_of(weighing, head)->is_excused &&
		    (evidence == FB_EVIDENCE_NARROW || evidence == FB_EVIDENCE_FOR_ITS_GPUS) &&
		    weighing->scope_verdicts[head->scope->position] == FATBIN_VERDICT_NONE)
			count_with_followers(weighing, head);
	}
}

void fb_combine(struct fb_weighing *weighing)
{
	const fatbin_set *set = weighing->set;
	bool is_strict = weighing->options.flags & FATBIN_CHECK_STRICT;

	weighing->verdict = FATBIN_VERDICT_NONE;
	for (size_t i = 0; i < set->scopes.count; i++)
		weighing->scope_verdicts[i] = FATBIN_VERDICT_NONE;
	for (size_t i = 0; i < set->members.count; i++)
		weighing->standings[i].counts = weighing->standings[i].is_excused = false;
	for (size_t i = 0; i < set->members.count; i++) {
		const fb_member *member = set->members.items[i];

		if ((is_strict || member->api.need == FATBIN_NEED_CORE) &&
		    is_on_platform(weighing, member))
			count_with_followers(weighing, member);
	}
	if (!is_strict)
		count_parts(weighing);
	charge_missing(weighing);
}

fb_status fb_weigh(const fatbin_set *set, const struct fatbin_gpu *gpu,
		   const struct fatbin_check_options *options, struct fb_weighing *weighing,
		   struct fatbin_error *error)
{
	FB_TRY(fb_start_weighing(set, gpu, options, weighing, error));
	for (size_t i = 0; i < set->members.count; i++)
		FB_TRY(fb_judge_member(weighing, set->members.items[i], 0, error));
	fb_combine(weighing);
	return FATBIN_OK;
}
