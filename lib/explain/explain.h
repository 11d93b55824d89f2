/* From data to sentences. Nothing here reads a payload or decides a verdict. */
#ifndef FB_EXPLAIN_H
#define FB_EXPLAIN_H

#include "explain/drivers.h"
#include "match/assess.h"

/*
 * Makes a result, to be released with fatbin_result_free(). extra, which may be NULL, lists
 * remedies that the caller knows of. They are copied, come first, and stand in for "get another
 * build".
 */
fb_status fb_explain(const struct fb_assessment *assessment,
		     const struct fatbin_remedy *const *extra, const struct fatbin_result **result,
		     struct fatbin_error *error);

/* The same with no file behind it: one problem, or none for FATBIN_CAUSE_NONE. */
fb_status fb_explain_cause(enum fatbin_verdict verdict, enum fatbin_cause cause, int cuda_error,
			   const char *reason, const struct fatbin_remedy *const *extra,
			   const struct fatbin_result **result, struct fatbin_error *error);

/* Appends the remedy of using only this GPU of a computer (remedies.c). */
void fb_add_other_gpu_remedy(struct fb_store *store, struct fb_list *list,
			     const struct fatbin_gpu *other);

#endif
