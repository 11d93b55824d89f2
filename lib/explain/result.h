/* Putting a judgement into words. */
#ifndef FB_RESULT_H
#define FB_RESULT_H

#include "match/match.h"

#define FB_MAX_ADVICE 8

struct fb_result {
	struct fatbin_result api;
	struct fatbin_advice advice[FB_MAX_ADVICE];
	size_t advice_count;
	struct fb_pool pool;
};

/* A judgement, with all that its reason and advice draw on. */
struct fb_case {
	struct fb_question question;
	struct fb_judgement judgement;
	struct fb_shortfall shortfall; /* of a partial verdict */
	const struct fatbin_gpu *gpu;
	const struct fb_architecture *architecture; /* or NULL */
	const struct fb_release *oldest_driver;	    /* under which the file loads, or NULL */
	bool newer_driver_may_help;
	struct fb_result *result;
	struct fatbin_error *error;
};

/* Moves text into the result. */
fb_status fb_keep_text(struct fb_case *c, struct fb_text *text, const char **kept);

/* The version of a release's first driver, on the system that the file is for. */
const char *fb_driver_name(const struct fb_case *c, const struct fb_release *release);

fb_status fb_write_reason(struct fb_case *c);
fb_status fb_write_advice(struct fb_case *c);

#endif
