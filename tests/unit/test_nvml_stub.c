/* Runs where a stub stands in for NVML, beside a driver that works. */
#include "support.h"

TEST(the_stub_is_never_called)
{
	struct fatbin_machine_options options = { .size = sizeof(options) };
	fatbin_machine *machine;

	ROW("through CUDA");
	set_environment("FAKE_GPUS=Tesla T4:7.5");
	EXPECT_OK(fatbin_machine_live(&options, &machine, &last_error));
	EXPECT_STR(gpus_of(machine), "0 Tesla T4 75 13000 -");
	fatbin_machine_free(machine);

	ROW("through NVML");
	options.probe = FATBIN_PROBE_NVML;
	EXPECT_OK(fatbin_machine_live(&options, &machine, &last_error));
	EXPECT_EQ(fatbin_machine_trouble(machine, NULL), FATBIN_TROUBLE_STUB);
	fatbin_machine_free(machine);
	EXPECT(!getenv("NVML_STUB_WAS_CALLED"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(the_stub_is_never_called),
	};

	return cmocka_run_group_tests_name("nvml_stub", tests, NULL, NULL);
}
