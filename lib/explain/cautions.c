/* The risks of one file in words. */
#include "explain/wording.h"

static void say_optional(const struct fb_risk *risk, struct fb_text *text)
{
	fb_text_add(text, "%llu of its units %s for other GPUs (", (unsigned long long)risk->count,
		    risk->count == 1 ? "is" : "are");
	fb_targets_describe(&risk->built_for, text);
	fb_text_add(text, "), which looks deliberate.");
	if (risk->symbols[0])
		fb_text_add(text, " A kernel such as %s fails if it is used here.",
			    risk->symbols[0]);
	else
		fb_text_add(text, " That code fails if it is used here.");
}

static void say_stubs(const struct fb_risk *risk, struct fb_text *text)
{
	fb_text_add(text, "This GPU gets its ");
	fb_targets_describe(&risk->built_for, text);
	if (risk->count == 1)
		fb_text_add(text, " code, in which a kernel is only a stub");
	else
		fb_text_add(text, " code, in which at least %llu kernels are only stubs",
			    (unsigned long long)risk->count);
	fb_text_add(text,
		    ". A stub loads, and then aborts or leaves its output unwritten. Affected");
	for (size_t i = 0; risk->symbols[i]; i++)
		fb_text_add(text, "%s %s", i ? "," : ":", risk->symbols[i]);
	fb_text_add(text, "%s.", risk->count > FB_MAX_QUOTED_KERNELS ? " and others" : "");
}

void fb_say_runtime_drops_gpu(const struct fb_question *question, struct fb_text *text)
{
	const struct fb_architecture *architecture = fb_architecture(question->cc);

	fb_text_add(text,
		    "It uses CUDA %s, which has dropped %s GPUs: the libraries and kernels of that "
		    "toolkit do not run on this one. CUDA %u.%u is the last that supports it.",
		    question->file->info.runtime_name, architecture->name,
		    FB_DOTTED_CUDA(architecture->last_toolkit));
}

static void word_risk(struct fb_store *store, const struct fb_assessment *assessment,
		      const struct fb_risk *risk, struct fatbin_caution *caution)
{
	struct fb_list remedies = { 0 };
	struct fb_list symbols = { 0 };
	struct fb_text text = { 0 };

	if (risk->kind == FATBIN_CAUTION_OPTIONAL)
		say_optional(risk, &text);
	else if (risk->kind == FATBIN_CAUTION_STUBS)
		say_stubs(risk, &text);
	else
		fb_say_runtime_drops_gpu(&assessment->question, &text);
	if (risk->kind == FATBIN_CAUTION_RUNTIME && assessment->other_gpu)
		fb_add_other_gpu_remedy(store, &remedies, assessment->other_gpu);
	if (risk->kind != FATBIN_CAUTION_OPTIONAL &&
	    assessment->question.origin != FB_ORIGIN_VENDOR)
		fb_add_rebuild_remedy(store, &remedies, assessment, risk->suffix);
	for (size_t i = 0; risk->symbols[i]; i++)
		fb_list_add(store, &symbols, fb_store_string(store, risk->symbols[i]));
	*caution = (struct fatbin_caution){ .kind = risk->kind,
					    .text = fb_store_text(store, &text),
					    .symbols = fb_list_items(&symbols),
					    .remedies = fb_list_items(&remedies) };
}

void fb_add_cautions(struct fb_store *store, struct fb_list *list,
		     const struct fb_assessment *assessment)
{
	for (size_t i = 0; i < assessment->risks.count; i++) {
		struct fatbin_caution *caution = fb_store_alloc(store, sizeof(*caution));

		if (caution)
			word_risk(store, assessment, fb_risk_at(assessment, i), caution);
		fb_list_add(store, list, caution);
	}
}
