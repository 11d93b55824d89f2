/* Stubs and real kernels of tests/fixtures/reading/stubs.cu, whose names say which they are. */
#include "support.h"

#define BUILT FIXTURES "built/"
#define KERNELS 15

struct tally {
	int kernels;
	int missed;
};

static int judge(const struct fatbin_kernel *kernel, void *context)
{
	struct tally *tally = context;

	tally->kernels++;
	if (strncmp(kernel->name, "stub", 4) == 0)
		tally->missed += !kernel->stub;
	else if (kernel->stub)
		fail_msg("%s is taken for a stub in %s", kernel->name, current_row);
	return 0;
}

TEST(stubs_are_told_from_one_line_kernels)
{
	static const char *const names[] = { "stubs.fatbin", "pascal.cubin", "lines.ptx" };

	for (size_t i = 0; i < COUNT(names); i++) {
		fatbin_file *file = open_file(BUILT "stubs/", names[i]);

		for (size_t k = 0; k < fatbin_file_container(file, 0)->image_count; k++) {
			struct tally tally = { 0 };

			ROW("%s %s", names[i], fatbin_file_image(file, 0, k)->target->name);
			EXPECT_OK(fatbin_image_kernels(file, 0, k, judge, &tally, &last_error));
			EXPECT_EQ(tally.kernels, KERNELS);
			EXPECT_EQ(tally.missed, 0);
		}
		fatbin_close(file);
	}
}

TEST(a_call_in_relocatable_code_may_do_the_work)
{
	fatbin_file *file = open_file(BUILT "stubs/", "rdc.fatbin");
	struct tally tally = { 0 };

	ROW("rdc.fatbin");
	EXPECT_OK(fatbin_image_kernels(file, 0, 0, judge, &tally, &last_error));
	EXPECT_EQ(tally.kernels, KERNELS);
	/* Those that print or assert make a call. */
	EXPECT_EQ(tally.missed, 5);
	fatbin_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(stubs_are_told_from_one_line_kernels),
		CASE(a_call_in_relocatable_code_may_do_the_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
