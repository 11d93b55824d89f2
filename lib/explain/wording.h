/* What the files that word one file's result share. */
#ifndef FB_WORDING_H
#define FB_WORDING_H

#include "explain/explain.h"

/* reason.c */
void fb_say_verdict(const struct fb_assessment *assessment, struct fb_text *text);
void fb_say_problem(const struct fb_assessment *assessment, const struct fb_problem *problem,
		    struct fb_text *text);

/* Appends the remedies of some kinds, as FB_REMEDY_BIT(), most useful first (remedies.c). */
void fb_add_file_remedies(struct fb_store *store, struct fb_list *list,
			  const struct fb_assessment *assessment, unsigned kinds);

/* Appends the assessment's mending driver, and says how far that goes (drivers.c). */
void fb_add_mending_driver(struct fb_store *store, struct fb_list *list,
			   const struct fb_assessment *assessment);

/* Says that a driver cannot stand in for another build, where that is so. */
void fb_say_driver_is_no_help(const struct fb_assessment *assessment, struct fb_text *text);

/* Appends the flags that add the GPU's target, with a suffix or 0 (rebuild.c). */
void fb_add_rebuild_remedy(struct fb_store *store, struct fb_list *list,
			   const struct fb_assessment *assessment, char suffix);

/* Appends a struct fatbin_caution for each risk (cautions.c). */
void fb_add_cautions(struct fb_store *store, struct fb_list *list,
		     const struct fb_assessment *assessment);

void fb_say_runtime_drops_gpu(const struct fb_question *question, struct fb_text *text);

/* These append struct fatbin_advice (advice.c). */
void fb_advise_remedies(struct fb_store *store, struct fb_list *list,
			const struct fatbin_remedy *const *remedies);
void fb_advise_caution(struct fb_store *store, struct fb_list *list,
		       const struct fatbin_caution *caution);
void fb_advise_notes(struct fb_store *store, struct fb_list *list,
		     const struct fb_assessment *assessment);

#endif
