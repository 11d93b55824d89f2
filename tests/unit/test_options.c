/* The conventions of the interface: options that grow, indices out of range and NULL handles. */
#include "support.h"

/* Room for options of a later release. */
union options {
	size_t size;
	struct fatbin_open_options open;
	struct fatbin_machine_options machine;
	struct fatbin_check_options check;
	struct fatbin_preflight_options preflight;
	uint8_t bytes[256];
};

static enum fatbin_status try_open(const union options *options)
{
	fatbin_file *file;
	enum fatbin_status status = fatbin_open(HOSTS "libsm90.so", &options->open, &file, NULL);

	fatbin_close(file);
	return status;
}

static enum fatbin_status try_machine(const union options *options)
{
	fatbin_machine *machine;
	enum fatbin_status status = fatbin_machine_live(&options->machine, &machine, NULL);

	fatbin_machine_free(machine);
	return status;
}

static enum fatbin_status try_check(const union options *options)
{
	fatbin_machine *machine = name_gpu("9.0", NULL, FATBIN_JIT_AUTO);
	fatbin_file *file = open_file(HOSTS, "libsm90.so");
	const struct fatbin_result *result;
	enum fatbin_status status =
		fatbin_check(file, fatbin_machine_gpu(machine, 0), &options->check, &result, NULL);

	fatbin_result_free(result);
	fatbin_close(file);
	fatbin_machine_free(machine);
	return status;
}

/* Pre-flight never fails: it skips the check. */
static enum fatbin_status try_preflight(const union options *options)
{
	const struct fatbin_report *report;
	bool skipped;

	setenv("FAKE_GPUS", "NVIDIA H100:9.0", 1);
	EXPECT_EQ(fatbin_preflight(&options->preflight, &report), 0);
	skipped = strstr(report->message, "skipped") != NULL;
	fatbin_report_free(report);
	return skipped ? FATBIN_ERROR_ARGUMENT : FATBIN_OK;
}

TEST(options_grow)
{
	enum fatbin_status (*const calls[])(const union options *) = { try_open, try_machine,
								       try_check, try_preflight };

	for (size_t i = 0; i < COUNT(calls); i++) {
		union options options;

		ROW("call %zu", i);
		memset(&options, 0xff, sizeof(options));
		options.size = sizeof(size_t);
		EXPECT_OK(calls[i](&options));
		memset(&options, 0, sizeof(options));
		EXPECT_STATUS(calls[i](&options), FATBIN_ERROR_ARGUMENT);
		options.size = sizeof(options);
		EXPECT_OK(calls[i](&options));
		options.bytes[sizeof(options) - 1] = 1;
		EXPECT_STATUS(calls[i](&options), FATBIN_ERROR_ARGUMENT);
	}
}

#define OPTIONS(kind, ...)                                                                         \
	(&(union options){                                                                         \
		.kind = { .size = sizeof(struct fatbin_##kind##_options), __VA_ARGS__ } })

TEST(unknown_values_are_refused)
{
	ROW("each call");
	EXPECT(try_open(OPTIONS(open, .sweep = (enum fatbin_sweep)9)));
	EXPECT(try_open(OPTIONS(open, .reserved = 1)));
	EXPECT(try_machine(OPTIONS(machine, .jit = (enum fatbin_jit)9)));
	EXPECT(try_machine(OPTIONS(machine, .probe = (enum fatbin_probe)9)));
	EXPECT(try_machine(OPTIONS(machine, .driver = "12.4")));
	EXPECT(try_check(OPTIONS(check, .flags = 1024)));
	EXPECT(try_preflight(OPTIONS(preflight, .reserved = 1)));
}

TEST(indices_out_of_range)
{
	fatbin_machine *machine = name_gpu("9.0", NULL, FATBIN_JIT_AUTO);
	fatbin_file *file = open_file(HOSTS, "libsm90.so");
	struct fatbin_pick pick;
	struct blob blob;
	int counts;

	ROW("each call");
	EXPECT(!fatbin_file_image(file, 1, 0));
	EXPECT(!fatbin_file_image(file, 0, 1));
	EXPECT(!fatbin_file_import(file, 0));
	EXPECT_STATUS(fatbin_container_counts(file, 1, &counts, NULL), FATBIN_ERROR_ARGUMENT);
	EXPECT_STATUS(fatbin_container_read(file, 1, blob.bytes, BLOB_CAPACITY, NULL),
		      FATBIN_ERROR_ARGUMENT);
	EXPECT_STATUS(fatbin_image_read(file, 0, 1, blob.bytes, BLOB_CAPACITY, NULL),
		      FATBIN_ERROR_ARGUMENT);
	EXPECT_STATUS(
		fatbin_container_pick(file, 1, fatbin_machine_gpu(machine, 0), NULL, &pick, NULL),
		FATBIN_ERROR_ARGUMENT);
	EXPECT_EQ(pick.verdict, FATBIN_VERDICT_UNKNOWN);
	fatbin_close(file);
	fatbin_machine_free(machine);
}

TEST(version)
{
	ROW("version");
	EXPECT_STR(fatbin_version(), LIBFATBIN_VERSION);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(options_grow),
		CASE(unknown_values_are_refused),
		CASE(indices_out_of_range),
		CASE(version),
	};

	return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
