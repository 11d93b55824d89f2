#include "explain/result.h"

#include <stdlib.h>

const char *fatbin_verdict_name(enum fatbin_verdict verdict)
{
	static const char *const names[] = {
		"unknown", "native", "jit", "partial", "fails", "none"
	};

	return names[(size_t)verdict < FB_COUNT(names) ? verdict : 0];
}

static int gravity(enum fatbin_verdict verdict)
{
	static const int ranks[] = {
		[FATBIN_VERDICT_NONE] = 0,    [FATBIN_VERDICT_NATIVE] = 1,
		[FATBIN_VERDICT_JIT] = 2,     [FATBIN_VERDICT_UNKNOWN] = 3,
		[FATBIN_VERDICT_PARTIAL] = 4, [FATBIN_VERDICT_FAILS] = 5,
	};

	return ranks[(size_t)verdict < FB_COUNT(ranks) ? verdict : 0];
}

enum fatbin_verdict fatbin_verdict_worse(enum fatbin_verdict a, enum fatbin_verdict b)
{
	return gravity(b) > gravity(a) ? b : a;
}

static fb_status keep(struct fb_case *c, const char *string, const char **kept)
{
	*kept = string ? fb_pool_string(&c->result->pool, string) : NULL;
	return *kept ? FATBIN_OK : fb_no_memory(c->error);
}

fb_status fb_keep_text(struct fb_case *c, struct fb_text *text, const char **kept)
{
	char *string = fb_text_take(text);
	fb_status status = keep(c, string, kept);

	free(string);
	return status;
}

const char *fb_driver_name(const struct fb_case *c, const struct fb_release *release)
{
	return c->question.file->windows ? release->windows_driver : release->linux_driver;
}

/* Finds the oldest level from which on the file loads, up to the last that has the GPU. */
static fb_status find_oldest_driver(struct fb_case *c)
{
	struct fb_question question = c->question;
	uint32_t last = c->architecture ? c->architecture->last_driver : 0;
	const struct fb_release *release;
	struct fb_judgement judgement;

	question.driver_sees_it = false;
	/* A driver is no reason to read every cubin; only the present verdict's own cause is. */
	if (fb_loads(c->judgement.verdict) || c->judgement.outcome.cause == FB_CAUSE_NO_IMAGE)
		question.flags &= ~(uint64_t)FATBIN_CHECK_DEEP;
	if (last && fb_loads(c->judgement.verdict) && c->question.driver > last)
		last = c->question.driver;
	release = last ? fb_release(last) : fb_newest_release();
	for (size_t i = (size_t)(release - fb_release_at(0)) + 1; i-- > 0;) {
		question.driver = fb_release_at(i)->cuda;
		FB_TRY(fb_judge(&question, &judgement, c->error));
		c->newer_driver_may_help |= judgement.verdict == FATBIN_VERDICT_UNKNOWN &&
					    question.driver > c->question.driver;
		/* Cubins that were not read may still be too new for an older major. */
		if (!fb_loads(judgement.verdict) ||
		    question.driver / 1000 < question.file->toolkit / 1000)
			break;
		c->oldest_driver = fb_release_at(i);
	}
	return FATBIN_OK;
}

static fb_status describe_shortfall(struct fb_case *c)
{
	struct fatbin_result *api = &c->result->api;

	FB_TRY(fb_count_shortfall(&c->question, &c->judgement, &c->shortfall, c->error));
	api->units = c->shortfall.units;
	api->units_failing = c->shortfall.failing;
	if (!c->shortfall.example)
		return FATBIN_OK;
	return fb_container_symbol(c->question.file, c->shortfall.example, &c->result->pool,
				   &api->symbol, c->error);
}

static fb_status build(struct fb_case *c)
{
	struct fatbin_result *api = &c->result->api;
	const struct fb_outcome *outcome = &c->judgement.outcome;

	FB_TRY(fb_judge(&c->question, &c->judgement, c->error));
	api->verdict = c->judgement.verdict;
	api->cuda_error = outcome->cuda_error;
	api->message = fb_cuda_error_text(outcome->cuda_error);
	if (fb_loads(api->verdict))
		FB_TRY(keep(c, outcome->image->api.target->name, &api->target));
	if (api->verdict == FATBIN_VERDICT_PARTIAL)
		FB_TRY(describe_shortfall(c));
	if (api->verdict != FATBIN_VERDICT_NONE)
		FB_TRY(find_oldest_driver(c));
	if (c->oldest_driver) {
		api->oldest_driver_cuda = c->oldest_driver->cuda;
		api->oldest_driver = fb_driver_name(c, c->oldest_driver);
	}
	FB_TRY(fb_write_reason(c));
	return fb_write_advice(c);
}

enum fatbin_status fatbin_check(const fatbin_file *file, const struct fatbin_gpu *gpu,
				const struct fatbin_check_options *options,
				const struct fatbin_result **result, struct fatbin_error *error)
{
	struct fb_case c = { .gpu = gpu, .architecture = fb_architecture(gpu->cc), .error = error };
	fb_status status;

	*result = NULL;
	FB_TRY(fb_ask(file, gpu, options, &c.question, error));
	c.result = calloc(1, sizeof(*c.result));
	if (!c.result)
		return fb_no_memory(error);
	status = build(&c);
	fb_targets_clear(&c.shortfall.built_for);
	if (status)
		fatbin_result_free(&c.result->api);
	else
		*result = &c.result->api;
	return status;
}

const struct fatbin_advice *fatbin_result_advice(const struct fatbin_result *result, size_t index)
{
	const struct fb_result *own = (const struct fb_result *)result;

	return index < own->advice_count ? &own->advice[index] : NULL;
}

void fatbin_result_free(const struct fatbin_result *result)
{
	struct fb_result *own = (struct fb_result *)result;

	if (own)
		fb_pool_free(&own->pool);
	free(own);
}
