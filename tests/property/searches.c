/* What is searched for is found wherever it lies, also across the edge of a read. */
#include "forge.h"

/* Past the first two reads of a search, which take 1 KiB and 4 KiB. */
#define FARTHEST 5200
#define RUNTIME_TEXT "CUDA driver version is insufficient for CUDA runtime version"

static struct blob after_filler(size_t count, struct blob blob)
{
	struct blob padded = { 0 };

	append_filler(&padded, 0x90, count);
	append_blob(&padded, blob, 1);
	return padded;
}

/* The body of cudaRuntimeGetVersion(). */
static struct blob version_function(uint32_t version)
{
	struct blob code = text_blob("\xc7\x07");

	put_number(&code, 2, version | (uint64_t)0xc031 << 32, 6);
	return code;
}

static fatbin_file *open_program(struct blob code, size_t shift)
{
	struct blob unit = forge_container(forge_entry(128, 80, text_blob("x"), 0, 0));
	struct section sections[] = {
		{ .name = ".note",
		  .content = after_filler(FATBIN_IDENTIFY_SIZE, text_blob("")),
		  .type = SHT_NOTE },
		{ .name = ".rodata", .content = after_filler(shift, text_blob(RUNTIME_TEXT)) },
		{ .name = ".data", .content = after_filler(shift, unit) },
		{ .name = ".text", .content = after_filler(shift, code), .flags = SHF_EXECINSTR },
	};
	const char *path = save("program", forge_elf(EM_X86_64, sections, FB_COUNT(sections)));
	fatbin_file *file;

	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	return file;
}

static void containers_and_runtimes_are_found_at_every_offset(void **state)
{
	(void)state;
	for (size_t shift = 0; shift < FARTHEST; shift++) {
		fatbin_file *file = open_program(version_function(12040), shift);
		const struct fatbin_info *info = fatbin_file_info(file);

		assert_int_equal(info->container_count, 1);
		assert_int_equal(info->runtime, FATBIN_RUNTIME_STATIC);
		assert_int_equal(info->runtime_version, 12040);
		fatbin_close(file);
	}
}

static void two_versions_are_no_evidence(void **state)
{
	struct blob code = version_function(12040);
	fatbin_file *file;

	(void)state;
	append_blob(&code, version_function(11020), 1);
	file = open_program(code, 0);
	assert_int_equal(fatbin_file_info(file)->runtime_version, 0);
	fatbin_close(file);
}

int test_searches(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(containers_and_runtimes_are_found_at_every_offset),
		cmocka_unit_test(two_versions_are_no_evidence),
	};

	return cmocka_run_group_tests_name("searches", tests, NULL, NULL);
}
