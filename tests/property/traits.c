/* What a file is and does besides holding code, for the stand-ins of
 * tests/fixtures/reading/parts.c. */
#include <stdlib.h>

#include "inventory/inventory.h"
#include "property.h"

static fatbin_file *open_as(const char *fixture, const char *name)
{
	struct fatbin_open_options options = { .size = sizeof(options),
					       .name = name,
					       .sweep = FATBIN_SWEEP_IF_CUDA };
	char path[256] = BUILT "traits/";
	fatbin_file *file;

	strncat(path, fixture, 64);
	assert_int_equal(fatbin_open(path, &options, &file, NULL), FATBIN_OK);
	return file;
}

static void compilers_their_users_and_stand_ins(void **state)
{
	static const struct {
		const char *fixture;
		const char *name;
		struct fb_traits traits;
	} rows[] = {
		{ "banner.so",
		  "bin/ptxas",
		  { .compiler = FB_COMPILER_PTXAS, .compiler_version = 12030 } },
		{ "banner.so",
		  "libnvrtc-1a2b3c4d.so.12",
		  { .compiler = FB_COMPILER_NVRTC, .compiler_version = 12030 } },
		{ "nvJitLink_120_0.dll",
		  NULL,
		  { .compiler = FB_COMPILER_NVJITLINK, .compiler_version = 12030 } },
		{ "quant.so", "libnvrtc.so.12", { .compiler = FB_COMPILER_NVRTC } },
		{ "quant.so",
		  "libnvrtc-builtins.so.12.6",
		  { .compiler = FB_COMPILER_NVRTC, .compiler_version = 12060 } },
		{ "quant.dll",
		  "nvrtc-builtins64_118.dll",
		  { .compiler = FB_COMPILER_NVRTC, .compiler_version = 11080 } },
		{ "quant.so", "ptxas-wrapper", { 0 } },
		{ "banner.so", "libnvrtc_shim.so", { 0 } },
		{ "takes-ptx.so",
		  "nvrtc.cpython-312-x86_64-linux-gnu.so",
		  { .compiler_use = FB_USES_NVRTC | FB_USES_NVRTC_PTX } },
		{ "looks-up.so",
		  NULL,
		  { .compiler_use = FB_USES_NVRTC | FB_USES_NVRTC_CUBIN | FB_USES_NVJITLINK } },
		{ "mentions.so", NULL, { 0 } },
		{ "hip.so", NULL, { .rocm = true } },
		{ "stub-driver.so", NULL, { .driver_stub = true } },
		{ "working-driver.so", NULL, { 0 } },
		{ "sort-with-blas.so", NULL, { .embeds_vendor = true } },
	};

	(void)state;
	for (size_t i = 0; i < FB_COUNT(rows); i++) {
		fatbin_file *file = open_as(rows[i].fixture, rows[i].name);
		const struct fb_traits *wanted = &rows[i].traits;
		const struct fb_traits *got = &file->traits;

		if (got->compiler != wanted->compiler ||
		    got->compiler_version != wanted->compiler_version ||
		    got->compiler_use != wanted->compiler_use || got->rocm != wanted->rocm ||
		    got->driver_stub != wanted->driver_stub ||
		    got->embeds_vendor != wanted->embeds_vendor)
			fail_msg("row %zu (%s) has other traits", i, rows[i].fixture);
		fatbin_close(file);
	}
}

static bool alike(const char *first, const char *second)
{
	fatbin_file *a = open_as(first, NULL);
	fatbin_file *b = open_as(second, NULL);
	bool answer = fb_exports_alike(a, b);

	fatbin_close(a);
	fatbin_close(b);
	return answer;
}

static void builds_of_the_same_code_export_alike(void **state)
{
	(void)state;
	assert_true(alike("quant.so", "quant-more.so"));
	assert_true(alike("quant.so", "quant.dll"));
	assert_false(alike("quant.so", "sort-with-blas.so"));
	assert_false(alike("nothing-own.so", "nothing-own.so"));
}

static void filters_are_imports(void **state)
{
	fatbin_file *file = open_as("filter.so", NULL);

	(void)state;
	assert_string_equal(fatbin_file_import(file, 0)->name, "libfiltered.so");
	assert_false(fatbin_file_import(file, 0)->optional);
	assert_string_equal(fatbin_file_import(file, 1)->name, "libauxiliary.so");
	assert_true(fatbin_file_import(file, 1)->optional);
	fatbin_close(file);
}

int test_traits(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compilers_their_users_and_stand_ins),
		cmocka_unit_test(builds_of_the_same_code_export_alike),
		cmocka_unit_test(filters_are_imports),
	};

	return cmocka_run_group_tests_name("traits", tests, NULL, NULL);
}
