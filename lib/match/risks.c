/* What may go wrong although nothing is known to. */
#include "match/survey.h"
#include "match/units.h"

static struct fb_risk *append_risk(struct fb_assessment *assessment, enum fatbin_caution_kind kind)
{
	struct fb_risk *risk = fb_array_push(&assessment->risks, sizeof(*risk));

	if (risk)
		risk->kind = kind;
	return risk;
}

static fb_status include_guess(struct fb_assessment *assessment, const struct fb_group *group,
			       struct fb_risk *risk, struct fatbin_error *error)
{
	const fatbin_file *file = assessment->question.file;
	size_t quoted = 0;

	for (size_t i = 0; i < group->count; i++) {
		bool defines;

		FB_TRY(fb_member_defines(file, group, i, &defines, error));
		risk->count += defines;
	}
	while (risk->symbols[quoted])
		quoted++;
	if (quoted < FB_MAX_QUOTED_KERNELS)
		FB_TRY(fb_container_symbol(file, fb_fullest(file, group), &assessment->pool,
					   &risk->symbols[quoted], error));
	return fb_include_targets(&assessment->question, fb_fullest(file, group), &risk->built_for,
				  error);
}

/* Units that were excused on evidence which a mistake could leave too. */
static fb_status find_guesses(struct fb_assessment *assessment, struct fatbin_error *error)
{
	const struct fb_question *question = &assessment->question;
	struct fb_risk *risk = NULL;

	for (size_t i = 0; i < question->file->units.groups.count; i++) {
		const struct fb_group *group = fb_group_at(question->file, i);
		struct fb_outcome outcome;
		enum fb_excuse excuse;

		if (fb_group_standing(question, group) != FB_STANDING_REQUIRED)
			continue;
		outcome = fb_pick_unit(question, fb_fullest(question->file, group));
		if (fb_needs_relink(&outcome))
			continue;
		FB_TRY(fb_find_excuse(question, group, &outcome, &excuse, error));
		if (excuse != FB_EXCUSE_GUESS)
			continue;
		if (!risk)
			risk = append_risk(assessment, FATBIN_CAUTION_OPTIONAL);
		if (!risk)
			return fb_no_memory(error);
		FB_TRY(include_guess(assessment, group, risk, error));
	}
	return FATBIN_OK;
}

fb_status fb_find_risks(struct fb_assessment *assessment, struct fatbin_error *error)
{
	enum fatbin_verdict verdict = assessment->judgement.verdict;

	if (verdict == FATBIN_VERDICT_FAILS || verdict == FATBIN_VERDICT_NONE)
		return FATBIN_OK;
	return find_guesses(assessment, error);
}
