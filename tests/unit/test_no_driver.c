/* Runs where the driver's libraries have none of its functions. */
#include "support.h"

TEST(the_application_goes_on)
{
	static const enum fatbin_probe probes[] = { FATBIN_PROBE_CUDA, FATBIN_PROBE_NVML };

	for (size_t i = 0; i < COUNT(probes); i++) {
		struct fatbin_preflight_options options = { .size = sizeof(options),
							    .module_path = HOSTS "libsm80.so",
							    .probe = probes[i] };
		const struct fatbin_report *report;

		ROW("probe %zu", i);
		EXPECT_EQ(fatbin_preflight(&options, &report), 0);
		EXPECT_EQ(report->trouble, FATBIN_TROUBLE_NO_DRIVER);
		EXPECT_EQ(report->verdict, FATBIN_VERDICT_UNKNOWN);
		EXPECT_SAYS(report->message, "No NVIDIA driver was found");
		EXPECT(!fatbin_report_get(report, 0));
		fatbin_report_free(report);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_application_goes_on),
	};

	return cmocka_run_group_tests_name("no_driver", tests, NULL, NULL);
}
