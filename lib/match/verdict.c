/* One verdict for a file, from the outcomes of its containers. */
#include "match/match.h"

/* The heaviest example of one kind of outcome. */
struct sample {
	size_t weight;
	struct fb_outcome outcome;
};

struct tally {
	struct sample native;
	struct sample jit;
	struct sample failing;
	struct sample doubtful;
	struct sample excused_failing;
	struct sample excused_doubtful;
};

static const struct fb_container *witness_of(const fatbin_file *file, const struct fb_group *group)
{
	return fb_container_at(file, group->witness);
}

static void note(struct sample *sample, const struct fb_outcome *outcome, size_t weight)
{
	if (weight > sample->weight)
		*sample = (struct sample){ weight, *outcome };
}

static void add(const struct fb_question *question, struct tally *tally,
		const struct fb_outcome *outcome, size_t weight)
{
	bool fails = outcome->verdict == FATBIN_VERDICT_FAILS;

	if (fb_loads(outcome->verdict))
		note(outcome->verdict == FATBIN_VERDICT_JIT ? &tally->jit : &tally->native, outcome,
		     weight);
	else if (fb_is_excused(question, outcome))
		note(fails ? &tally->excused_failing : &tally->excused_doubtful, outcome, weight);
	else
		note(fails ? &tally->failing : &tally->doubtful, outcome, weight);
}

/* One pick stands for a whole group, unless payloads have to be read. */
static fb_status add_group(const struct fb_question *question, const struct fb_group *group,
			   struct tally *tally, struct fatbin_error *error)
{
	const fatbin_file *file = question->file;
	struct fb_outcome outcome = fb_pick_unit(question, witness_of(file, group));

	if (!fb_needs_payload(question, &outcome)) {
		add(question, tally, &outcome, group->count);
		return FATBIN_OK;
	}
	for (size_t i = 0; i < group->count; i++) {
		struct fb_container *member =
			fb_container_at(file, file->units.grouped[group->first + i]);
		enum fb_content content;

		FB_TRY(fb_container_content(file, member, &content, NULL, error));
		if (content < group->content)
			continue;
		outcome = fb_pick_unit(question, member);
		FB_TRY(fb_check_payload(question, &outcome, error));
		add(question, tally, &outcome, group->count);
	}
	return FATBIN_OK;
}

static bool serves(const struct tally *tally)
{
	return tally->native.weight || tally->jit.weight;
}

static void decide(struct fb_judgement *judgement, enum fatbin_verdict verdict,
		   const struct sample *sample)
{
	judgement->verdict = verdict;
	judgement->outcome = sample->outcome;
}

/* For units that must all load. */
static void conclude_all(const struct tally *tally, struct fb_judgement *judgement)
{
	const struct sample *doubt =
		tally->doubtful.weight ? &tally->doubtful : &tally->excused_doubtful;

	if (tally->failing.weight) {
		decide(judgement,
		       serves(tally) || doubt->weight ? FATBIN_VERDICT_PARTIAL
						      : FATBIN_VERDICT_FAILS,
		       &tally->failing);
	} else if (tally->doubtful.weight || (doubt->weight && !serves(tally))) {
		decide(judgement, FATBIN_VERDICT_UNKNOWN, doubt);
	} else if (serves(tally)) {
		const struct sample *slowest = tally->jit.weight ? &tally->jit : &tally->native;

		decide(judgement, slowest->outcome.verdict, slowest);
		judgement->excused = tally->excused_failing.weight || doubt->weight;
	} else if (tally->excused_failing.weight) {
		decide(judgement, FATBIN_VERDICT_FAILS, &tally->excused_failing);
	} else {
		judgement->verdict = FATBIN_VERDICT_NONE;
	}
}

/* For units among which the program chooses. */
static void conclude_any(const struct tally *tally, struct fb_judgement *judgement)
{
	const struct sample *order[] = { &tally->native,   &tally->jit,
					 &tally->doubtful, &tally->excused_doubtful,
					 &tally->failing,  &tally->excused_failing };

	judgement->verdict = FATBIN_VERDICT_NONE;
	for (size_t i = FB_COUNT(order); i-- > 0;)
		if (order[i]->weight)
			decide(judgement, order[i]->outcome.verdict, order[i]);
}

static bool is_link_input(const fatbin_file *file, const struct fb_group *group)
{
	return group->content >= FB_CONTENT_FUNCTIONS &&
	       witness_of(file, group)->api.role == FATBIN_ROLE_INPUT;
}

/*
 * When a device-linked container has no image, the driver links its inputs anew. It leaves out
 * those with no image, whose kernels then cannot be found; any other error stops the whole link.
 */
static fb_status relink(const struct fb_question *question, const struct fb_outcome *linked,
			struct tally *tally, struct fatbin_error *error)
{
	struct fb_question strict = *question;
	struct fb_outcome stopper = { 0 };
	struct sample functions = { 0 };
	struct tally inputs = { 0 };

	strict.flags |= FATBIN_CHECK_STRICT;
	for (size_t i = 0; i < question->file->units.groups.count; i++) {
		const struct fb_group *group = fb_group_at(question->file, i);
		struct tally own = { 0 };

		if (!is_link_input(question->file, group))
			continue;
		FB_TRY(add_group(&strict, group, &own, error));
		if (own.failing.weight && own.failing.outcome.cause != FB_CAUSE_NO_IMAGE)
			stopper = own.failing.outcome;
		if (group->content == FB_CONTENT_FUNCTIONS) {
			note(&functions, &own.failing.outcome, own.failing.weight);
			note(&functions, &own.doubtful.outcome, own.doubtful.weight);
			continue;
		}
		note(&inputs.jit, &own.native.outcome, own.native.weight);
		note(&inputs.jit, &own.jit.outcome, own.jit.weight);
		note(&inputs.failing, &own.failing.outcome, own.failing.weight);
		note(&inputs.doubtful, &own.doubtful.outcome, own.doubtful.weight);
	}
	if (stopper.container) {
		note(&tally->failing, &stopper, 1);
		return FATBIN_OK;
	}
	if (!inputs.jit.weight && !inputs.doubtful.weight)
		inputs.failing = (struct sample){ 1, *linked };
	/* Functions that are left out break the link only if some kernel calls them. */
	if (functions.weight && !inputs.failing.weight) {
		fb_doubt(&functions.outcome, FB_DOUBT_FUNCTIONS);
		note(&tally->doubtful, &functions.outcome, 1);
	}
	inputs.failing.outcome.cuda_error = FB_CUDA_NO_SYMBOL;
	inputs.jit.outcome.verdict = FATBIN_VERDICT_JIT;
	note(&tally->jit, &inputs.jit.outcome, inputs.jit.weight);
	note(&tally->doubtful, &inputs.doubtful.outcome, inputs.doubtful.weight);
	if (inputs.failing.weight)
		add(inputs.jit.weight ? &strict : question, tally, &inputs.failing.outcome,
		    inputs.failing.weight);
	return FATBIN_OK;
}

/* How many generations a container's SASS spans. Lowers *oldest to its oldest target. */
static unsigned width_of(const fatbin_file *file, const struct fb_container *container,
			 uint32_t *oldest)
{
	uint64_t generations = 0;
	unsigned width = 0;

	for (size_t i = 0; i < container->api.image_count; i++) {
		const struct fatbin_target *target = fb_image_at(file, container, i)->api.target;
		uint64_t bit = (uint64_t)1 << target->cc / 10 % 64;

		if (target->code != FATBIN_CODE_SASS)
			continue;
		width += !(generations & bit);
		generations |= bit;
		*oldest = (uint32_t)fb_min(*oldest, target->cc);
	}
	return width;
}

static unsigned widest(const fatbin_file *file)
{
	uint32_t oldest = 0;
	unsigned most = 0;

	for (size_t i = 0; i < file->units.groups.count; i++) {
		const struct fb_group *group = fb_group_at(file, i);
		unsigned width =
			group->counts ? width_of(file, witness_of(file, group), &oldest) : 0;

		most = width > most ? width : most;
	}
	return most;
}

/* Tallies the groups that count and are at least so wide. Sets *oldest to their oldest SASS. */
static fb_status tally_units(const struct fb_question *question, unsigned width, uint32_t *oldest,
			     struct tally *tally, struct fb_judgement *judgement,
			     struct fatbin_error *error)
{
	const fatbin_file *file = question->file;
	struct fb_outcome linked = { 0 };

	*tally = (struct tally){ 0 };
	*oldest = UINT32_MAX;
	judgement->relinked = false;
	for (size_t i = 0; i < file->units.groups.count; i++) {
		const struct fb_group *group = fb_group_at(file, i);
		struct fb_outcome outcome;
		uint32_t own = UINT32_MAX;

		if (!group->counts || width_of(file, witness_of(file, group), &own) < width)
			continue;
		*oldest = (uint32_t)fb_min(*oldest, own);
		if (fb_needs_relink(question, witness_of(file, group), &outcome)) {
			judgement->relinked = true;
			linked = outcome;
		} else {
			FB_TRY(add_group(question, group, tally, error));
		}
	}
	return judgement->relinked ? relink(question, &linked, tally, error) : FATBIN_OK;
}

/*
 * NVIDIA's libraries hold narrow units that they use on some GPUs only. Their widest units show
 * which GPUs they support.
 */
static fb_status judge_vendor(const struct fb_question *question, struct fb_judgement *judgement,
			      struct fatbin_error *error)
{
	struct tally tally;
	uint32_t oldest;

	FB_TRY(tally_units(question, widest(question->file), &oldest, &tally, judgement, error));
	conclude_any(&tally, judgement);
	judgement->excused = true;
	if (oldest != UINT32_MAX && question->cc < oldest && fb_loads(judgement->verdict)) {
		judgement->verdict = FATBIN_VERDICT_FAILS;
		judgement->outcome = (struct fb_outcome){ FATBIN_VERDICT_FAILS,
							  FB_CUDA_NO_IMAGE,
							  FB_CAUSE_NO_IMAGE,
							  judgement->outcome.container,
							  NULL,
							  0 };
	}
	return FATBIN_OK;
}

static fb_status judge_units(const struct fb_question *question, struct fb_judgement *judgement,
			     struct fatbin_error *error)
{
	const fatbin_file *file = question->file;
	bool vendor = (file->dispatches || question->flags & FATBIN_CHECK_VENDOR) &&
		      !(question->flags & FATBIN_CHECK_STRICT);
	struct fb_question shallow = *question;
	struct tally tally;
	uint32_t oldest;

	shallow.flags &= ~(uint64_t)FATBIN_CHECK_DEEP;
	FB_TRY(tally_units(&shallow, 0, &oldest, &tally, judgement, error));
	conclude_all(&tally, judgement);
	if (vendor && !file->units.pooled && serves(&tally) &&
	    (!fb_loads(judgement->verdict) || judgement->excused))
		return judge_vendor(question, judgement, error);
	/* Where one loading unit is enough, SASS settles it before any PTX is read. */
	if (question->flags != shallow.flags && !(file->units.pooled && tally.native.weight))
		FB_TRY(tally_units(question, 0, &oldest, &tally, judgement, error));
	judgement->excused = false;
	(file->units.pooled ? conclude_any : conclude_all)(&tally, judgement);
	return FATBIN_OK;
}

static struct fb_outcome check_driver(const struct fb_question *question)
{
	const struct fb_architecture *architecture = fb_architecture(question->cc);
	struct fb_outcome outcome = {
		FATBIN_VERDICT_FAILS, FB_CUDA_NO_DEVICE, FB_CAUSE_NONE, NULL, NULL, 0
	};
	uint32_t driver = question->driver;

	if (driver < fb_driver_for_runtime(question->file->info.runtime_version)) {
		outcome.cuda_error = FB_CUDA_OLD_DRIVER;
		outcome.cause = FB_CAUSE_NEW_RUNTIME;
	} else if (architecture && !question->driver_sees_it) {
		/* A Jetson's last level can be raised by a compatibility package. */
		if (architecture->last_driver && driver > architecture->last_driver &&
		    architecture->board != FB_BOARD_TEGRA)
			outcome.cause = FB_CAUSE_GPU_DROPPED;
		else if (fb_release(driver)->ptx_isa < architecture->first_isa)
			outcome.cause = FB_CAUSE_GPU_TOO_NEW;
	}
	return outcome;
}

fb_status fb_judge(const struct fb_question *question, struct fb_judgement *judgement,
		   struct fatbin_error *error)
{
	const struct fatbin_info *info = &question->file->info;
	struct fb_outcome driver = check_driver(question);

	*judgement = (struct fb_judgement){ 0 };
	if (driver.cause && (info->runtime || fatbin_targets_get(info->targets, 0))) {
		judgement->verdict = FATBIN_VERDICT_FAILS;
		judgement->outcome = driver;
		return FATBIN_OK;
	}
	FB_TRY(judge_units(question, judgement, error));
	if (question->file->guarded && judgement->outcome.cause == FB_CAUSE_NO_IMAGE &&
	    (question->flags & (FATBIN_CHECK_AS_PART | FATBIN_CHECK_STRICT)) ==
		    FATBIN_CHECK_AS_PART)
		*judgement =
			(struct fb_judgement){ .verdict = FATBIN_VERDICT_NONE, .excused = true };
	return FATBIN_OK;
}
