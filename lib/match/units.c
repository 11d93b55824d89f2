/* A container as one unit of its file: what becomes of it there, and which units fall short. */
#include "match/match.h"

/* Programs that ship a unit for 'a' or 'f' targets alone ask for the GPU before they use it. */
bool fb_is_excused(const struct fb_question *question, const struct fb_outcome *outcome)
{
	const struct fb_container *container = outcome->container;
	bool suffixed[FATBIN_CODE_LTO + 1] = { false };
	bool plain[FATBIN_CODE_LTO + 1] = { false };
	enum fatbin_code code;

	if (question->flags & FATBIN_CHECK_STRICT ||
	    (outcome->cause != FB_CAUSE_NO_IMAGE && outcome->cause != FB_DOUBT_SIBLING))
		return false;
	for (size_t i = 0; i < container->api.image_count; i++) {
		const struct fatbin_target *target =
			fb_image_at(question->file, container, i)->api.target;

		(target->suffix ? suffixed : plain)[target->code] = true;
	}
	code = suffixed[FATBIN_CODE_SASS] || plain[FATBIN_CODE_SASS] ? FATBIN_CODE_SASS
								     : FATBIN_CODE_PTX;
	return suffixed[code] && !plain[code];
}

static bool holds_lto(const fatbin_file *file, const struct fb_container *container)
{
	for (size_t i = 0; i < container->api.image_count; i++)
		if (fb_image_at(file, container, i)->api.target->code == FATBIN_CODE_LTO)
			return true;
	return false;
}

/* An object with LTO IR gets its machine code only when it is linked. */
struct fb_outcome fb_pick_unit(const struct fb_question *question,
			       const struct fb_container *container)
{
	struct fb_outcome outcome = fb_pick(question, container);

	if (outcome.cause == FB_CAUSE_NO_IMAGE && question->file->unlinked &&
	    holds_lto(question->file, container) &&
	    fb_image_at(question->file, container, 0)->api.target->cc <= question->cc) {
		fb_doubt(&outcome, FB_DOUBT_LTO);
	}
	return outcome;
}

bool fb_needs_relink(const struct fb_question *question, const struct fb_container *container,
		     struct fb_outcome *outcome)
{
	if (container->api.role != FATBIN_ROLE_LINKED)
		return false;
	*outcome = fb_pick(question, container);
	return outcome->cause == FB_CAUSE_NO_IMAGE;
}

/* Whether a container is one of the units that a verdict speaks of. */
static fb_status is_unit(const struct fb_question *question, const struct fb_judgement *judgement,
			 size_t index, int *unit, struct fatbin_error *error)
{
	struct fb_container *container = fb_container_at(question->file, index);
	enum fb_content content;
	struct fb_outcome outcome;

	if (judgement->relinked && container->api.role == FATBIN_ROLE_INPUT) {
		FB_TRY(fb_container_content(question->file, container, &content, NULL, error));
		*unit = content == FB_CONTENT_CODE;
		return FATBIN_OK;
	}
	*unit = 0;
	if (fb_needs_relink(question, container, &outcome))
		return FATBIN_OK;
	return fatbin_container_counts(question->file, index, unit, error);
}

fb_status fb_count_shortfall(const struct fb_question *question,
			     const struct fb_judgement *judgement, struct fb_shortfall *shortfall,
			     struct fatbin_error *error)
{
	const fatbin_file *file = question->file;

	for (size_t i = 0; i < file->containers.count; i++) {
		const struct fb_container *container = fb_container_at(file, i);
		struct fb_outcome outcome = fb_pick_unit(question, container);
		bool relinked = judgement->relinked && container->api.role == FATBIN_ROLE_INPUT;
		int unit;

		FB_TRY(is_unit(question, judgement, i, &unit, error));
		if (!unit)
			continue;
		shortfall->units++;
		FB_TRY(fb_check_payload(question, &outcome, error));
		if (outcome.verdict != FATBIN_VERDICT_FAILS ||
		    (!relinked && fb_is_excused(question, &outcome)))
			continue;
		shortfall->failing++;
		/* The smallest is the quickest to unpack for a name. */
		if (!shortfall->example || container->api.size < shortfall->example->api.size)
			shortfall->example = container;
		for (size_t k = 0; k < container->api.image_count; k++)
			FB_TRY(fb_targets_include(&shortfall->built_for,
						  fb_image_at(file, container, k)->api.target,
						  error));
	}
	return FATBIN_OK;
}
