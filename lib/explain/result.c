/* A result: the words for an assessment, in memory of its own. */
#include <stdlib.h>

#include "explain/wording.h"

struct result {
	struct fatbin_result api;
	struct fb_list advice; /* of struct fatbin_advice */
	struct fb_store store;
};

static struct result *start_result(enum fatbin_verdict verdict, enum fatbin_cause cause,
				   int cuda_error)
{
	struct result *result = calloc(1, sizeof(*result));
	const struct fb_list empty = { 0 };

	if (result)
		result->api = (struct fatbin_result){ .verdict = verdict,
						      .cause = cause,
						      .cuda_error = cuda_error,
						      .message = fb_cuda_error_text(cuda_error),
						      .cautions = fb_list_items(&empty) };
	return result;
}

static fb_status hand_over(struct result *made, const struct fatbin_result **result,
			   struct fatbin_error *error)
{
	if (!made->store.exhausted) {
		*result = &made->api;
		return FATBIN_OK;
	}
	fatbin_result_free(&made->api);
	return fb_no_memory(error);
}

static void append_problem(struct fb_store *store, struct fb_list *list,
			   struct fatbin_problem problem)
{
	struct fatbin_problem *copy = fb_store_alloc(store, sizeof(*copy));

	problem.message = fb_cuda_error_text(problem.cuda_error);
	if (copy)
		*copy = problem;
	fb_list_add(store, list, copy);
}

/* What the caller knows comes first, and is better than "get another build". */
static const void *list_remedies(struct fb_store *store, const struct fb_assessment *assessment,
				 unsigned kinds, const struct fatbin_remedy *const *extra)
{
	struct fb_list remedies = { 0 };

	fb_add_remedies(store, &remedies, extra);
	if (remedies.count)
		kinds &= ~FB_REMEDY_BIT(FATBIN_REMEDY_OTHER_BUILD);
	fb_add_file_remedies(store, &remedies, assessment, kinds);
	return fb_list_items(&remedies);
}

static void word_problems(struct result *result, const struct fb_assessment *assessment,
			  const struct fatbin_remedy *const *extra)
{
	struct fb_store *store = &result->store;
	struct fb_list problems = { 0 };
	unsigned kinds = 0;

	for (size_t i = 0; i < assessment->problem_count; i++) {
		const struct fb_problem *problem = &assessment->problems[i];
		bool fails = problem->example.verdict == FATBIN_VERDICT_FAILS;
		struct fb_text reason = { 0 };

		fb_say_problem(assessment, problem, &reason);
		append_problem(
			store, &problems,
			(struct fatbin_problem){ .cause = problem->cause,
						 .cuda_error = problem->example.cuda_error,
						 .reason = fb_store_text(store, &reason),
						 .units = problem->units,
						 .remedies = list_remedies(store, assessment,
									   problem->remedies,
									   fails ? extra : NULL) });
		kinds |= problem->remedies;
	}
	result->api.problems = fb_list_items(&problems);
	result->api.remedies = list_remedies(store, assessment, kinds,
					     fb_blocks(result->api.verdict) ? extra : NULL);
}

static void count_units(struct result *result, const struct fb_assessment *assessment)
{
	result->api.units = assessment->units;
	result->api.symbol = fb_store_string(&result->store, assessment->problems->symbol);
	for (size_t i = 0; i < assessment->problem_count; i++)
		if (assessment->problems[i].example.verdict == FATBIN_VERDICT_FAILS)
			result->api.units_failing += assessment->problems[i].units;
}

fb_status fb_explain(const struct fb_assessment *assessment,
		     const struct fatbin_remedy *const *extra, const struct fatbin_result **result,
		     struct fatbin_error *error)
{
	const struct fb_judgement *judgement = &assessment->judgement;
	struct result *made =
		start_result(judgement->verdict, assessment->cause, judgement->outcome.cuda_error);
	struct fb_list cautions = { 0 };
	struct fb_text reason = { 0 };

	*result = NULL;
	if (!made)
		return fb_no_memory(error);
	if (fb_loads(judgement->verdict))
		made->api.target =
			fb_store_string(&made->store, judgement->outcome.image->api.target->name);
	if (judgement->verdict == FATBIN_VERDICT_PARTIAL)
		count_units(made, assessment);
	if (assessment->oldest_driver) {
		made->api.oldest_driver_cuda = assessment->oldest_driver->cuda;
		made->api.oldest_driver =
			fb_driver_name(assessment->gpu, assessment->question.file->windows,
				       assessment->oldest_driver);
	}
	fb_say_verdict(assessment, &reason);
	made->api.reason = fb_store_text(&made->store, &reason);
	word_problems(made, assessment, extra);
	fb_add_cautions(&made->store, &cautions, assessment);
	made->api.cautions = fb_list_items(&cautions);
	fb_advise_remedies(&made->store, &made->advice, made->api.remedies);
	for (const struct fatbin_caution *const *caution = made->api.cautions;
	     !made->store.exhausted && *caution; caution++)
		fb_advise_caution(&made->store, &made->advice, *caution);
	if (!(assessment->question.flags & FATBIN_CHECK_BRIEF))
		fb_advise_notes(&made->store, &made->advice, assessment);
	return hand_over(made, result, error);
}

fb_status fb_explain_cause(enum fatbin_verdict verdict, enum fatbin_cause cause, int cuda_error,
			   const char *reason, const struct fatbin_remedy *const *extra,
			   const struct fatbin_result **result, struct fatbin_error *error)
{
	struct result *made = start_result(verdict, cause, cuda_error);
	struct fb_list problems = { 0 };
	struct fb_list remedies = { 0 };
	struct fb_text text = { 0 };

	*result = NULL;
	if (!made)
		return fb_no_memory(error);
	fb_text_add(&text, "%s", reason);
	made->api.reason = fb_store_text(&made->store, &text);
	fb_add_remedies(&made->store, &remedies, extra);
	made->api.remedies = fb_list_items(&remedies);
	if (cause)
		append_problem(&made->store, &problems,
			       (struct fatbin_problem){ .cause = cause,
							.cuda_error = cuda_error,
							.reason = made->api.reason,
							.remedies = made->api.remedies });
	made->api.problems = fb_list_items(&problems);
	fb_advise_remedies(&made->store, &made->advice, made->api.remedies);
	return hand_over(made, result, error);
}

enum fatbin_status fatbin_check(const fatbin_file *file, const struct fatbin_gpu *gpu,
				const struct fatbin_check_options *options,
				const struct fatbin_result **result, struct fatbin_error *error)
{
	struct fb_assessment *assessment;
	fb_status status;

	*result = NULL;
	FB_TRY(fb_assess(file, gpu, options, &assessment, error));
	status = fb_explain(assessment, NULL, result, error);
	fb_assessment_free(assessment);
	return status;
}

const struct fatbin_advice *fatbin_result_advice(const struct fatbin_result *result, size_t index)
{
	const struct fb_list *advice = &((const struct result *)result)->advice;

	return index < advice->count ? advice->items[index] : NULL;
}

void fatbin_result_free(const struct fatbin_result *result)
{
	struct result *own = (struct result *)result;

	if (own)
		fb_pool_free(&own->store.pool);
	free(own);
}
