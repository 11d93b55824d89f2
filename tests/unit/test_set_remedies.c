/* What the answer for a set promises holds when it is tried, on random sets, GPUs and drivers. */
#include "random_sets.h"

#ifndef TRIALS
#define TRIALS 1200
#endif

struct trial {
	struct random_set product;
	struct situation situation;
};

/* An answer, with what it borrows. */
struct judged {
	fatbin_set *set;
	fatbin_machine *machine;
	const struct fatbin_answer *answer;
	uint32_t causes[MAX_RANDOM_MEMBERS]; /* of each file that is a culprit */
};

/* The trial that is under way, for the message of a failure. */
static struct trial current;

static struct trial draw_trial(void **state, uint64_t number)
{
	uint64_t seed = number;

	current.product = draw_set(&seed);
	current.situation = draw_situation(&seed);
	ROW("seed %u: shape %d, GPU %s, driver %s, JIT mode %d, flags %d", (unsigned)number,
	    current.product.shape, current.situation.gpu, current.situation.driver,
	    current.situation.jit, (int)current.situation.flags);
	return current;
}

static void expect_promise(bool holds, const char *promise)
{
	if (holds)
		return;
	print_set(&current.product);
	fail_msg("%s: this is not so: %s", current_row, promise);
}

static struct judged judge_in(const struct trial *trial, const char *directory)
{
	struct fatbin_check_options options = { .size = sizeof(options),
						.flags = trial->situation.flags };
	struct judged judged = { .set = write_set(&trial->product, directory),
				 .machine = machine_of(&trial->situation) };

	EXPECT_OK(fatbin_set_check(judged.set, fatbin_machine_gpu(judged.machine, 0), &options,
				   &judged.answer, &last_error));
	for (size_t i = 0; judged.answer->culprits[i]; i++)
		judged.causes[place_of(&trial->product, judged.answer->culprits[i]->member)] =
			causes_in(judged.answer->culprits[i]->result);
	return judged;
}

static struct judged judge(const struct trial *trial)
{
	return judge_in(trial, "set");
}

static struct judged judge_changed(const struct trial *trial)
{
	return judge_in(trial, "changed-set");
}

static void release(struct judged *judged)
{
	fatbin_answer_free(judged->answer);
	fatbin_set_free(judged->set);
	fatbin_machine_free(judged->machine);
}

static bool blocks(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_FAILS || verdict == FATBIN_VERDICT_PARTIAL;
}

/* An optional part that is in doubt is no culprit, but with beyond_doubt it does not pass. */
static bool passes(const struct trial *trial, bool beyond_doubt)
{
	struct judged judged = judge_changed(trial);
	const struct fatbin_set_caution *const *caution = judged.answer->cautions;
	bool is_good = !judged.answer->culprits[0];

	for (; beyond_doubt && *caution; caution++)
		is_good &= !(causes_in(judged.answer->files[(*caution)->member->index]->result) &
			     1U << FATBIN_CAUSE_IN_DOUBT);
	release(&judged);
	return is_good;
}

/* The causes of a file for which it names a remedy in these words. */
static uint32_t causes_behind(const struct fatbin_remedy *remedy,
			      const struct fatbin_result *result)
{
	uint32_t causes = 0;

	for (size_t i = 0; result->problems[i]; i++)
		for (size_t k = 0; result->problems[i]->remedies[k]; k++)
			if (strcmp(result->problems[i]->remedies[k]->text, remedy->text) == 0)
				causes |= 1U << result->problems[i]->cause;
	return causes;
}

/* It must remove the causes that files name it for, and at least one in any case. */
static bool try_remedy(const struct fatbin_remedy *remedy, const struct trial *trial,
		       const struct judged *before)
{
	uint32_t promised[MAX_RANDOM_MEMBERS] = { 0 };
	struct random_file bystander = { 0 };
	struct trial mended = *trial;
	bool removes_a_cause = false;
	struct judged after;

	if (!apply_remedy(remedy, &bystander, &mended.situation))
		return false;
	for (size_t i = 0; before->answer->culprits[i]; i++) {
		const struct fatbin_file_answer *culprit = before->answer->culprits[i];
		size_t place = place_of(&trial->product, culprit->member);

		promised[place] = causes_behind(remedy, culprit->result);
		if (promised[place])
			apply_remedy(remedy, &mended.product.members[place].file,
				     &mended.situation);
	}
	after = judge_changed(&mended);
	for (size_t i = 0; i < trial->product.count; i++) {
		expect_promise(!(after.causes[i] & promised[i]), remedy->text);
		removes_a_cause |= (before->causes[i] & ~after.causes[i]) != 0;
	}
	expect_promise(removes_a_cause, remedy->text);
	release(&after);
	return true;
}

TEST(the_trials_reach_every_need_and_verdict)
{
	size_t verdicts[FATBIN_VERDICT_NONE + 1] = { 0 };
	size_t needs[FATBIN_NEED_DATA + 1] = { 0 };

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		struct judged judged = judge(&trial);

		verdicts[judged.answer->verdict]++;
		for (size_t i = 0; judged.answer->files[i]; i++)
			needs[judged.answer->files[i]->member->need]++;
		release(&judged);
	}
	for (size_t i = 0; i < COUNT(needs); i++)
		EXPECT(needs[i] > 50);
	for (size_t i = 0; i < COUNT(verdicts); i++)
		EXPECT(verdicts[i] > 0);
}

TEST(a_remedy_of_the_set_removes_its_cause)
{
	size_t applied[FATBIN_REMEDY_EDIT + 1] = { 0 };

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		struct judged judged = judge(&trial);
		const struct fatbin_remedy *const *remedy = judged.answer->remedies;

		expect_promise(*remedy || !blocks(judged.answer->verdict), "there is a remedy");
		for (; *remedy; remedy++)
			applied[(*remedy)->kind] += try_remedy(*remedy, &trial, &judged);
		release(&judged);
	}
	EXPECT(applied[FATBIN_REMEDY_DRIVER] > 200);
	EXPECT(applied[FATBIN_REMEDY_REBUILD] > 200);
	EXPECT(applied[FATBIN_REMEDY_ENVIRONMENT] > 20);
	EXPECT(applied[FATBIN_REMEDY_COMPAT] > 5);
}

TEST(the_oldest_driver_passes_and_the_one_before_does_not)
{
	size_t named = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		struct judged judged = judge(&trial);
		const struct fatbin_answer *answer = judged.answer;

		if (answer->oldest_driver && level_before(answer->oldest_driver_cuda)) {
			named++;
			snprintf(trial.situation.driver, sizeof(trial.situation.driver), "%s",
				 answer->oldest_driver);
			expect_promise(passes(&trial, false), "the oldest driver passes");
			set_driver_level(&trial.situation,
					 level_before(answer->oldest_driver_cuda));
			expect_promise(!passes(&trial, true), "the driver before the oldest fails");
		}
		release(&judged);
	}
	EXPECT(named > 150);
}

static bool advises(const struct fatbin_answer *answer, const char *phrase)
{
	for (size_t i = 0; answer->remedies[i]; i++)
		if (strstr(answer->remedies[i]->text, phrase))
			return true;
	return false;
}

TEST(no_driver_is_ruled_out_unless_the_newest_fails_the_same_way)
{
	size_t ruled_out = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		struct judged judged = judge(&trial);
		const struct fatbin_answer *answer = judged.answer;
		struct judged newest;

		trial.situation.driver[0] = '\0';
		newest = judge_changed(&trial);
		if (advises(answer, "A newer driver will not help")) {
			ruled_out++;
			expect_promise(newest.answer->verdict == answer->verdict &&
					       memcmp(newest.causes, judged.causes,
						      sizeof(judged.causes)) == 0,
				       "a newer driver will not help");
		}
		if (advises(answer, "alone will not help"))
			expect_promise(blocks(newest.answer->verdict),
				       "a newer driver alone will not help");
		if (blocks(answer->verdict) && !newest.answer->culprits[0])
			expect_promise(answer->remedies[0]->kind == FATBIN_REMEDY_DRIVER,
				       "a driver that mends everything comes first");
		release(&newest);
		release(&judged);
	}
	EXPECT(ruled_out > 100);
}

/* Only these two changes are foretold. Rebuilding may also make a failing file look optional. */
static enum fatbin_change compare(const struct judged *before, const struct judged *after,
				  const struct fatbin_check_options *options)
{
	enum fatbin_change change;

	EXPECT_OK(fatbin_set_compare(before->set, after->set,
				     fatbin_machine_gpu(before->machine, 0), options, NULL, NULL,
				     &change, &last_error));
	return change == FATBIN_CHANGE_LOST || change == FATBIN_CHANGE_TO_JIT ? change
									      : FATBIN_CHANGE_NONE;
}

/* A program's libraries are not its own to rebuild. */
static void build_without(struct random_set *product, const char *target)
{
	for (size_t i = 0; i < (product->shape == SHAPE_PROGRAM ? 1 : product->count); i++)
		drop_target(&product->members[i].file, target);
}

TEST(dropping_a_target_changes_what_building_without_it_does)
{
	size_t lost = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		const struct random_file *first = &trial.product.members[0].file;
		struct fatbin_check_options options = { .size = sizeof(options),
							.flags = trial.situation.flags };
		enum fatbin_change supposed;
		enum fatbin_change built;
		fatbin_targets *targets;
		struct judged before;
		struct judged after;
		char promise[96];
		char target[32];

		if (!first->unit_count)
			continue;
		name_image(first->units[0].images, target, sizeof(target));
		before = judge(&trial);
		build_without(&trial.product, target);
		after = judge_changed(&trial);
		built = compare(&before, &after, &options);
		EXPECT_OK(fatbin_targets_parse(target, &targets, &last_error));
		options.without = fatbin_targets_get(targets, 0);
		supposed = compare(&before, &before, &options);
		snprintf(promise, sizeof(promise), "without %s, change %d is change %d", target,
			 supposed, built);
		expect_promise(supposed == built, promise);
		lost += built == FATBIN_CHANGE_LOST;
		fatbin_targets_free(targets);
		release(&before);
		release(&after);
	}
	EXPECT(lost > 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_trials_reach_every_need_and_verdict),
		CASE(a_remedy_of_the_set_removes_its_cause),
		CASE(the_oldest_driver_passes_and_the_one_before_does_not),
		CASE(no_driver_is_ruled_out_unless_the_newest_fails_the_same_way),
		CASE(dropping_a_target_changes_what_building_without_it_does),
	};

	return cmocka_run_group_tests_name("remedies of sets", tests, NULL, NULL);
}
