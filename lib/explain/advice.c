/* The list of advice: the remedies, then notes that ask for nothing. */
#include "explain/wording.h"

static void append_advice(struct fb_store *store, struct fb_list *list,
			  enum fatbin_advice_kind kind, struct fb_text *text)
{
	struct fatbin_advice *advice;
	const char *kept;

	if (!text->length && !text->failed)
		return;
	kept = fb_store_text(store, text);
	advice = fb_store_alloc(store, sizeof(*advice));
	if (advice)
		*advice = (struct fatbin_advice){ kept, kind };
	fb_list_add(store, list, advice);
}

void fb_advise_remedies(struct fb_store *store, struct fb_list *list,
			const struct fatbin_remedy *const *remedies)
{
	for (; *remedies; remedies++) {
		const struct fatbin_remedy *remedy = *remedies;
		struct fb_text text = { 0 };

		fb_text_add(&text, "%s", remedy->text);
		if (remedy->command && !strstr(remedy->text, remedy->command))
			fb_text_add(&text, " Run: %s", remedy->command);
		append_advice(store, list,
			      remedy->kind == FATBIN_REMEDY_REBUILD ? FATBIN_ADVICE_REBUILD
								    : FATBIN_ADVICE_FIX,
			      &text);
	}
}

/* A caller that knows only the advice still hears of the risk. */
void fb_advise_caution(struct fb_store *store, struct fb_list *list,
		       const struct fatbin_caution *caution)
{
	struct fb_text text = { 0 };

	/* The reason has the words on the runtime, and a note those on other GPUs. */
	if (caution->kind == FATBIN_CAUTION_STUBS)
		fb_text_add(&text, "%s", caution->text);
	append_advice(store, list, FATBIN_ADVICE_NOTE, &text);
	fb_advise_remedies(store, list, caution->remedies);
}

static void say_old_symptom(uint32_t runtime, int code, struct fb_text *text)
{
	if (!runtime || runtime > FB_CUDA(10, 0) || !fb_cuda_error_before_10_1(code))
		return;
	if (runtime < FB_CUDA(9, 0) && code == FB_CUDA_NO_IMAGE)
		fb_text_add(text, "Its old runtime usually reports this as \"invalid device "
				  "function\" (8).");
	else
		fb_text_add(text, "Runtimes up to 10.0 give this error the number %d.",
			    fb_cuda_error_before_10_1(code));
}

static void say_cost(const struct fb_assessment *assessment, struct fb_text *text)
{
	const struct fatbin_target *target = assessment->judgement.outcome.image->api.target;
	const struct fb_question *question = &assessment->question;

	if (assessment->judgement.verdict == FATBIN_VERDICT_JIT)
		fb_text_add(text,
			    "The first start is slower, by seconds to minutes; the driver then "
			    "caches its work.");
	else if (target->cc < question->cc && question->origin != FB_ORIGIN_VENDOR)
		fb_text_add(text,
			    "%s code loads here without delay; a build for sm_%u may run faster.",
			    target->name, question->cc);
}

void fb_advise_notes(struct fb_store *store, struct fb_list *list,
		     const struct fb_assessment *assessment)
{
	const struct fb_judgement *judgement = &assessment->judgement;
	const struct fb_question *question = &assessment->question;
	struct fb_text text = { 0 };

	if (fb_loads(judgement->verdict))
		say_cost(assessment, &text);
	else
		say_old_symptom(question->file->info.runtime_version, judgement->outcome.cuda_error,
				&text);
	append_advice(store, list, FATBIN_ADVICE_NOTE, &text);
	if (fb_loads(judgement->verdict) && judgement->excused &&
	    question->origin != FB_ORIGIN_VENDOR)
		fb_text_add(&text,
			    "Some of its code is built for other GPUs only. This verdict assumes "
			    "that the program does not use that code here.");
	append_advice(store, list, FATBIN_ADVICE_NOTE, &text);
}
