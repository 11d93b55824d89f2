/* The fields of a result, and advice across machines. */
#include "support.h"

#define PROGRAMS FIXTURES "built/programs/"
#define CUDA_9_1_BUILD "sm_30 sm_35 sm_37 sm_50 sm_52 sm_60 sm_61 sm_70 compute_70@6.1"

TEST(partial_verdicts_name_a_symbol)
{
	static const char *const rows[][2] = {
		{ PROGRAMS "second80", "_Z5otherPi" },
		{ PROGRAMS "varonly80", "v" },
		{ PROGRAMS "rdc-compiled80ptx+second-noptx", "_Z5otherPi" },
		{ HOSTS "libmixed.so", "probe_sm80" },
		{ HOSTS "msvc.lib", "probe_sm80" },
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_file *file = open_file("", rows[i][0]);
		const struct fatbin_result *result =
			check_on(file, "9.0", NULL, FATBIN_JIT_AUTO, 0);

		fatbin_close(file);
		ROW("%s", rows[i][0]);
		EXPECT_EQ(result->verdict, FATBIN_VERDICT_PARTIAL);
		EXPECT_EQ(result->units, 2);
		EXPECT_EQ(result->units_failing, 1);
		EXPECT_STR(result->symbol, rows[i][1]);
		fatbin_result_free(result);
	}
}

TEST(built_files)
{
	static const struct {
		const char *path;
		const char *verdict;
		const char *message;
		const char *target;
		const char *oldest_driver;
		const char *says;
	} rows[] = {
		{ PROGRAMS "both90", "native", NULL, "sm_90", "580.65.06", "!Note" },
		{ PROGRAMS "both80", "fails",
		  "no kernel image is available for execution on the device", NULL, NULL,
		  "!when linking" },
		{ PROGRAMS "rdc80", "fails", "named symbol not found", NULL, NULL,
		  "when compiling and when linking" },
		{ PROGRAMS "rdc80ptx", "jit", NULL, "compute_80", "580.65.06", "relinked" },
		{ HOSTS "libcublas.so.13", "native", NULL, "sm_90", "580.65.06", "!Note" },
		{ HOSTS "cublas64_12.dll", "native", NULL, "sm_90", "580", "!Note" },
		{ HOSTS "lto.o", "unknown", NULL, NULL, NULL, "the link that uses it decides" },
		{ HOSTS "rdc.o", "jit", NULL, "compute_80", "580.65.06", "compiled" },
		{ HOSTS "libplain.so", "none", NULL, NULL, NULL, "No device code" },
		{ CONTAINERS "stub75.fatbin", "none", NULL, NULL, NULL, "No device code" },
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_file *file = open_file("", rows[i].path);
		const struct fatbin_result *result =
			check_on(file, "H100", NULL, FATBIN_JIT_AUTO, 0);

		ROW("%s", rows[i].path);
		EXPECT_STR(fatbin_verdict_name(result->verdict), rows[i].verdict);
		EXPECT_STR(result->message, rows[i].message);
		EXPECT_STR(result->target, rows[i].target);
		EXPECT_STR(result->oldest_driver, rows[i].oldest_driver);
		EXPECT_SAYS(wording_of(result), rows[i].says);
		fatbin_result_free(result);
		fatbin_close(file);
	}
}

/* Five questions from NVIDIA's forum, each as its owner's machine and build. */
TEST(forum_situations)
{
	static const char kepler_and_fermi[] =
		"name,driver_version\nTesla K40c,390.30\nNVS 310,390.30";
	static const char pascal_and_ampere[] =
		"name,driver_version\nQuadro P2000,456.71\nGeForce RTX 3070,456.71";
	static const struct recipe build_9_1 = { .units = CUDA_9_1_BUILD,
						 STATIC_RUNTIME(9010),
						 .windows = true };
	static const struct recipe build_10_1 = { .units = "sm_35 sm_50 compute_50@6.4",
						  STATIC_RUNTIME(10010) };
	static const struct recipe build_11_0 = {
		.units = "sm_35 sm_37 sm_50 sm_52 sm_60 sm_61 sm_70 sm_75 sm_80 compute_80@7.0",
		STATIC_RUNTIME(11000)
	};
	static const struct recipe cudnn_6 = { .units = "sm_30 sm_35 sm_50 sm_60 compute_60@5.0",
					       .soname = "libcudnn.so.6" };
	static const struct {
		const char *machine;
		size_t gpu;
		const struct recipe *file;
		const char *target;
		const char *says;
		uint32_t cores;
	} rows[] = {
		{ "GeForce GTX 560M, 391.35", 0, &build_9_1, NULL,
		  "too old|starts at 3.0 (Kepler)|CUDA 8.0 is the last|keep this one|to "
		  "8.0, add -gencode arch=compute_20,code=sm_21|number 48|!Update",
		  48 },
		{ kepler_and_fermi, 0, &build_9_1, "sm_35", "!Fix|!Note", 192 },
		{ kepler_and_fermi, 1, &build_9_1, NULL,
		  "too old|loads on the Tesla K40c|CUDA_VISIBLE_DEVICES=0 |to 8.0,", 48 },
		{ "GeForce GTX 760, 440.33", 0, &build_10_1, NULL,
		  "starts at 3.5|A newer driver will not help|to 10.2, add -gencode "
		  "arch=compute_30,code=sm_30|!CUDA 11",
		  192 },
		{ pascal_and_ampere, 0, &build_11_0, "sm_61", "!Fix|!Note", 128 },
		{ pascal_and_ampere, 1, &build_11_0, "sm_80",
		  "without delay|sm_86 may run faster|!Fix", 128 },
		{ "GeForce GTX 550 Ti, 384.90\nGeForce GTX 550 Ti, 384.90", 0, &cudnn_6, NULL,
		  "starts at 3.0|cannot be rebuilt|another GPU|!Rebuild:|!CUDA_VISIBLE_DEVICES",
		  48 },
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_file *file = open_recipe(rows[i].file);
		const struct fatbin_result *result;
		const struct fatbin_gpu *gpu;
		fatbin_machine *machine;

		ROW("GPU %zu of %s", rows[i].gpu, rows[i].machine);
		EXPECT_OK(fatbin_machine_parse(rows[i].machine, strlen(rows[i].machine), NULL,
					       &machine, &last_error));
		gpu = fatbin_machine_gpu(machine, rows[i].gpu);
		result = check(file, gpu, 0);
		EXPECT_EQ(gpu->cores_per_sm, rows[i].cores);
		EXPECT_EQ(result->verdict,
			  rows[i].target ? FATBIN_VERDICT_NATIVE : FATBIN_VERDICT_FAILS);
		EXPECT_STR(result->target, rows[i].target);
		EXPECT_SAYS(wording_of(result), rows[i].says);
		fatbin_result_free(result);
		fatbin_machine_free(machine);
		fatbin_close(file);
	}
}

/* The last toolkit, driver level and branch of the GPUs up to cc, from NVIDIA's support matrix. */
struct support {
	uint32_t cc;
	double toolkit;
	double level;
	double branch;
};

static struct support support_of(uint32_t cc)
{
	static const struct support ends[] = {
		{ 13, 6.5, 6.5, 340 },	 { 21, 8.0, 9.1, 390 },	  { 32, 10.2, 11.4, 470 },
		{ 37, 11.8, 11.4, 470 }, { 72, 12.9, 13.0, 580 },
	};

	for (size_t i = 0; i < COUNT(ends); i++)
		if (cc <= ends[i].cc)
			return ends[i];
	return (struct support){ 0 };
}

/* Returns whether the text has the phrase, after which no greater number may stand. */
static bool expect_at_most(const char *text, const char *phrase, double limit)
{
	const char *found = strstr(text, phrase);

	if (found && strtod(found + strlen(phrase), NULL) >= limit + 0.01)
		fail_msg("%s: \"%s\" goes past %g in:\n%s", current_row, phrase, limit, text);
	return found != NULL;
}

static size_t expect_supported_advice(const struct fatbin_result *result, struct support support)
{
	const char *text = wording_of(result);
	const char *toolkits = strstr(text, "With CUDA ");
	size_t remedies = 0;

	if (toolkits) {
		remedies += expect_at_most(toolkits, "With CUDA ", support.toolkit);
		remedies += expect_at_most(toolkits, " to ", support.toolkit);
		EXPECT_SAYS(toolkits, "!or later");
	}
	remedies += expect_at_most(text, "of branch ", support.branch);
	if (expect_at_most(text, "driver to ", support.branch + 0.98))
		EXPECT(expect_at_most(text, "not past CUDA ", support.level));
	return remedies;
}

TEST(advice_never_drops_the_card)
{
	static const char *const drivers[] = { NULL,   "6.5",  "8.0",  "9.1",  "9.2",
					       "10.2", "11.0", "11.4", "11.8", "12.0",
					       "12.4", "12.9", "13.0", "13.1", "13.5" };
	static const struct recipe files[] = {
		{ .units = "sm_120" },
		{ .units = "compute_20@2.3" },
		{ .units = "compute_20@6.5", STATIC_RUNTIME(10020) },
		{ .units = "compute_35@7.8", STATIC_RUNTIME(11080) },
		{ .units = "compute_50@8.8+zstd", STATIC_RUNTIME(12090) },
		{ .units = "compute_50@9.2", STATIC_RUNTIME(13020) },
	};
	size_t remedies = 0;

	for (size_t i = 0; i < COUNT(files) * COUNT(drivers); i++) {
		const char *driver = drivers[i % COUNT(drivers)];
		fatbin_file *file = open_recipe(&files[i / COUNT(drivers)]);
		fatbin_machine *machine = name_gpu(NULL, driver, FATBIN_JIT_AUTO);
		const struct fatbin_gpu *gpu;

		for (size_t k = 0; (gpu = fatbin_machine_gpu(machine, k)); k++) {
			const struct fatbin_result *result = check(file, gpu, 0);

			ROW("%s on %u, driver %s", files[i / COUNT(drivers)].units, gpu->cc,
			    driver ? driver : "assumed");
			if (support_of(gpu->cc).cc)
				remedies += expect_supported_advice(result, support_of(gpu->cc));
			if (result->verdict == FATBIN_VERDICT_FAILS)
				EXPECT_SAYS(wording_of(result), "\nFix: ");
			fatbin_result_free(result);
		}
		fatbin_machine_free(machine);
		fatbin_close(file);
	}
	EXPECT(remedies > 1000);
}

TEST(judging_without_a_target)
{
	static const char *const rows[][2] = { { "sm_80", "native" }, { "sm_90", "jit" } };
	fatbin_file *file = open_file(CONTAINERS, "sm80-sm90-ptx90.fatbin");
	fatbin_machine *machine = name_gpu("9.0", NULL, FATBIN_JIT_AUTO);

	for (size_t i = 0; i < COUNT(rows); i++) {
		struct fatbin_check_options options = { .size = sizeof(options) };
		const struct fatbin_result *result;
		fatbin_targets *targets;

		ROW("%s", rows[i][0]);
		EXPECT_OK(fatbin_targets_parse(rows[i][0], &targets, &last_error));
		options.without = fatbin_targets_get(targets, 0);
		EXPECT_OK(fatbin_check(file, fatbin_machine_gpu(machine, 0), &options, &result,
				       &last_error));
		EXPECT_STR(fatbin_verdict_name(result->verdict), rows[i][1]);
		fatbin_result_free(result);
		fatbin_targets_free(targets);
	}
	fatbin_machine_free(machine);
	fatbin_close(file);
}

TEST(order_of_verdicts)
{
	static const enum fatbin_verdict worst_first[] = {
		FATBIN_VERDICT_FAILS, FATBIN_VERDICT_PARTIAL, FATBIN_VERDICT_UNKNOWN,
		FATBIN_VERDICT_JIT,   FATBIN_VERDICT_NATIVE,  FATBIN_VERDICT_NONE,
	};

	for (size_t a = 0; a < COUNT(worst_first); a++) {
		for (size_t b = 0; b < COUNT(worst_first); b++) {
			ROW("%zu and %zu", a, b);
			EXPECT_EQ(fatbin_verdict_worse(worst_first[a], worst_first[b]),
				  worst_first[a < b ? a : b]);
		}
	}
	EXPECT_STR(fatbin_verdict_name((enum fatbin_verdict)99), "unknown");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(partial_verdicts_name_a_symbol),
		CASE(built_files),
		CASE(forum_situations),
		CASE(advice_never_drops_the_card),
		CASE(judging_without_a_target),
		CASE(order_of_verdicts),
	};

	return cmocka_run_group_tests_name("results", tests, NULL, NULL);
}
