/* From an inventory and a GPU to a verdict. docs/rules.md states each rule and how sure it is. */
#ifndef FB_MATCH_H
#define FB_MATCH_H

#include "catalog/catalog.h"
#include "inventory/inventory.h"

#define FB_NEWEST_DRIVER UINT32_MAX

/* All that a verdict depends on. Advice comes from asking again with one field changed. */
struct fb_question {
	const fatbin_file *file;
	uint32_t cc;
	uint32_t driver;     /* a CUDA level, or FB_NEWEST_DRIVER */
	bool driver_sees_it; /* the driver is known to support the GPU */
	enum fatbin_jit jit;
	uint64_t flags;
	const struct fatbin_target *without;
};

enum fb_cause {
	FB_CAUSE_NONE,
	/* Why code fails. */
	FB_CAUSE_NO_IMAGE,
	FB_CAUSE_JIT_DISABLED,
	FB_CAUSE_NEW_PTX,
	FB_CAUSE_ANCIENT_PTX,
	FB_CAUSE_NOT_ASCII,
	FB_CAUSE_NARROW_PTX,
	FB_CAUSE_NEW_CUBIN,
	FB_CAUSE_ZSTD,
	FB_CAUSE_NEW_RUNTIME,
	FB_CAUSE_GPU_DROPPED,
	FB_CAUSE_GPU_TOO_NEW,
	/* Why it cannot be told. */
	FB_DOUBT_ORIN,
	FB_DOUBT_FROM_TEGRA,
	FB_DOUBT_NO_PRODUCT,
	FB_DOUBT_THOR,
	FB_DOUBT_SIBLING,
	FB_DOUBT_KIND,
	FB_DOUBT_NEW_DRIVER,
	FB_DOUBT_ANCIENT_PTX,
	FB_DOUBT_NEW_CUBIN,
	FB_DOUBT_LTO,
	FB_DOUBT_FUNCTIONS,
	FB_DOUBT_GPU,
};

/* What becomes of one container. */
struct fb_outcome {
	enum fatbin_verdict verdict;
	int cuda_error;
	enum fb_cause cause;
	const struct fb_container *container;
	const struct fb_image *image; /* the pick, or the one in doubt; or NULL */
	uint32_t needs;		      /* the PTX ISA or the toolkit that is too new */
};

enum fb_fit {
	FB_FIT_NO,
	FB_FIT_MAYBE,
	FB_FIT_YES,
};

/* Whether code for a target can serve the GPU. Sets *doubt for FB_FIT_MAYBE (fit.c). */
enum fb_fit fb_fit(const struct fb_question *question, const struct fb_container *container,
		   const struct fatbin_target *target, enum fb_cause *doubt);

/* pick.c */
fb_status fb_ask(const fatbin_file *file, const struct fatbin_gpu *gpu,
		 const struct fatbin_check_options *options, struct fb_question *question,
		 struct fatbin_error *error);
void fb_set_gpu(struct fb_question *question, const struct fatbin_gpu *gpu);
bool fb_is_left_out(const struct fb_question *question, const struct fb_image *image);
void fb_doubt(struct fb_outcome *outcome, enum fb_cause cause);
struct fb_outcome fb_pick(const struct fb_question *question, const struct fb_container *container);

/* Corrects a pick by what its payload says, if the question asks for that and it can matter. */
bool fb_needs_payload(const struct fb_question *question, const struct fb_outcome *outcome);
fb_status fb_check_payload(const struct fb_question *question, struct fb_outcome *outcome,
			   struct fatbin_error *error);

/* units.c */
struct fb_outcome fb_pick_unit(const struct fb_question *question,
			       const struct fb_container *container);
bool fb_is_excused(const struct fb_question *question, const struct fb_outcome *outcome);

/* Whether it is the output of a device link that has no image. If so, *outcome is its own. */
bool fb_needs_relink(const struct fb_question *question, const struct fb_container *container,
		     struct fb_outcome *outcome);

/* What becomes of a whole file. */
struct fb_judgement {
	enum fatbin_verdict verdict;
	struct fb_outcome outcome; /* of the container that explains the verdict best */
	bool relinked;		   /* the driver falls back on the inputs of a device link */
	bool excused;		   /* units that do not load were passed over */
};

/* verdict.c */
fb_status fb_judge(const struct fb_question *question, struct fb_judgement *judgement,
		   struct fatbin_error *error);

/* The units behind a partial verdict (units.c). */
struct fb_shortfall {
	size_t units;
	size_t failing;
	fatbin_targets built_for;
	const struct fb_container *example;
};

fb_status fb_count_shortfall(const struct fb_question *question,
			     const struct fb_judgement *judgement, struct fb_shortfall *shortfall,
			     struct fatbin_error *error);

static inline bool fb_loads(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_NATIVE || verdict == FATBIN_VERDICT_JIT;
}

#endif
