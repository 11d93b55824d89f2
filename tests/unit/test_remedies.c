/* What a result promises holds when it is tried, on random files, GPUs and drivers. */
#include "random_files.h"

#define TRIALS 2500

struct trial {
	struct random_file file;
	struct situation situation;
};

static struct trial draw_trial(void **state, uint64_t number)
{
	uint64_t seed = number;
	struct trial trial = { .file = draw_file(&seed) };
	struct recipe recipe = recipe_of(&trial.file);

	trial.situation = draw_situation(&seed);
	ROW("seed %u: GPU %s, driver %s, JIT mode %d, flags %d, runtime %u, %s%s%.350s",
	    (unsigned)number, trial.situation.gpu, trial.situation.driver, trial.situation.jit,
	    (int)trial.situation.flags, trial.file.runtime, trial.file.vendor ? "NVIDIA's " : "",
	    recipe.data ? "in data " : "", recipe.data ? recipe.data : recipe.units);
	return trial;
}

static const struct fatbin_result *judge_without(const struct trial *trial, const char *target)
{
	struct fatbin_check_options options = { .size = sizeof(options),
						.flags = trial->situation.flags };
	struct recipe recipe = recipe_of(&trial->file);
	fatbin_machine *machine = machine_of(&trial->situation);
	fatbin_file *file = open_recipe(&recipe);
	const struct fatbin_result *result;
	fatbin_targets *targets = NULL;

	if (target) {
		EXPECT_OK(fatbin_targets_parse(target, &targets, &last_error));
		options.without = fatbin_targets_get(targets, 0);
	}
	EXPECT_OK(
		fatbin_check(file, fatbin_machine_gpu(machine, 0), &options, &result, &last_error));
	fatbin_targets_free(targets);
	fatbin_machine_free(machine);
	fatbin_close(file);
	return result;
}

static const struct fatbin_result *judge(const struct trial *trial)
{
	return judge_without(trial, NULL);
}

static uint32_t causes_of(const struct trial *trial)
{
	const struct fatbin_result *result = judge(trial);
	uint32_t causes = causes_in(result);

	fatbin_result_free(result);
	return causes;
}

TEST(a_remedy_removes_its_cause)
{
	size_t applied[FATBIN_REMEDY_EDIT + 1] = { 0 };

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		const struct fatbin_result *result = judge(&trial);

		for (size_t i = 0; result->problems[i]; i++) {
			const struct fatbin_problem *problem = result->problems[i];

			EXPECT(problem->remedies[0] || problem->cuda_error < 0);
			for (size_t k = 0; problem->remedies[k]; k++) {
				struct trial mended = trial;

				if (!apply_remedy(problem->remedies[k], &mended.file,
						  &mended.situation))
					continue;
				applied[problem->remedies[k]->kind]++;
				if (causes_of(&mended) & 1U << problem->cause)
					fail_msg("%s: %s stays after: %s", current_row,
						 fatbin_cause_name(problem->cause),
						 problem->remedies[k]->text);
			}
		}
		fatbin_result_free(result);
	}
	EXPECT(applied[FATBIN_REMEDY_DRIVER] > 300);
	EXPECT(applied[FATBIN_REMEDY_REBUILD] > 300);
	EXPECT(applied[FATBIN_REMEDY_ENVIRONMENT] > 50);
	EXPECT(applied[FATBIN_REMEDY_EDIT] > 5);
}

TEST(the_oldest_driver_passes_and_the_one_before_does_not)
{
	size_t named = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		const struct fatbin_result *result = judge(&trial);

		if (result->oldest_driver && level_before(result->oldest_driver_cuda)) {
			named++;
			snprintf(trial.situation.driver, sizeof(trial.situation.driver), "%s",
				 result->oldest_driver);
			EXPECT_EQ(causes_of(&trial), 0);
			set_driver_level(&trial.situation,
					 level_before(result->oldest_driver_cuda));
			EXPECT(causes_of(&trial));
		}
		fatbin_result_free(result);
	}
	EXPECT(named > 300);
}

TEST(no_driver_is_ruled_out_unless_the_newest_fails_the_same_way)
{
	size_t ruled_out = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		const struct fatbin_result *result = judge(&trial);
		const struct fatbin_result *newest;

		trial.situation.driver[0] = '\0';
		newest = judge(&trial);
		if (strstr(wording_of(result), "A newer driver will not help")) {
			ruled_out++;
			EXPECT_EQ(newest->verdict, result->verdict);
			EXPECT_EQ(newest->cuda_error, result->cuda_error);
			EXPECT_EQ(causes_in(newest), causes_in(result));
		}
		if (strstr(wording_of(result), "alone will not help"))
			EXPECT_EQ(newest->verdict, FATBIN_VERDICT_FAILS);
		if (!newest->problems[0] && result->problems[0])
			EXPECT(result->oldest_driver);
		fatbin_result_free(newest);
		fatbin_result_free(result);
	}
	EXPECT(ruled_out > 300);
}

TEST(judging_without_a_target_is_judging_the_file_built_without_it)
{
	size_t changed = 0;

	for (uint64_t number = 0; number < TRIALS; number++) {
		struct trial trial = draw_trial(state, number);
		const struct random_image *image = trial.file.units[0].images;
		const struct fatbin_result *supposed;
		const struct fatbin_result *built;
		uint32_t before = causes_of(&trial);
		char target[32];

		if (!trial.file.unit_count)
			continue;
		name_image(image, target, sizeof(target));
		supposed = judge_without(&trial, target);
		drop_target(&trial.file, target);
		built = judge(&trial);
		EXPECT_EQ(supposed->verdict, built->verdict);
		EXPECT_EQ(supposed->units_failing, built->units_failing);
		changed += causes_in(built) != before;
		fatbin_result_free(supposed);
		fatbin_result_free(built);
	}
	EXPECT(changed > 100);
}

TEST(a_brief_check_gives_the_same_answer)
{
	for (uint64_t number = 0; number < TRIALS / 4; number++) {
		struct trial trial = draw_trial(state, number);
		const struct fatbin_result *full = judge(&trial);
		const struct fatbin_result *brief;

		trial.situation.flags |= FATBIN_CHECK_BRIEF;
		brief = judge(&trial);
		EXPECT_EQ(brief->verdict, full->verdict);
		EXPECT_EQ(brief->cause, full->cause);
		EXPECT_EQ(full->cause, full->problems[0] ? full->problems[0]->cause : 0);
		EXPECT_STR(brief->target, full->target);
		EXPECT_STR(brief->oldest_driver, full->oldest_driver);
		fatbin_result_free(full);
		fatbin_result_free(brief);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_remedy_removes_its_cause),
		CASE(the_oldest_driver_passes_and_the_one_before_does_not),
		CASE(no_driver_is_ruled_out_unless_the_newest_fails_the_same_way),
		CASE(judging_without_a_target_is_judging_the_file_built_without_it),
		CASE(a_brief_check_gives_the_same_answer),
	};

	return cmocka_run_group_tests_name("remedies", tests, NULL, NULL);
}
