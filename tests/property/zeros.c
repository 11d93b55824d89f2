/* A file that fails on a GPU never turns good when its tail, or a block of it, becomes zeros. */
#include <stdlib.h>

#include "forge.h"

#define SEED 14
#define TRIES 100
#define SECTOR 512

static const char *const gpu_names[] = { "6.1", "8.0", "9.0" };

static uint32_t next_random(uint32_t *state)
{
	*state = *state * 1664525U + 1013904223U;
	return *state >> 8;
}

/* The verdict, or FATBIN_VERDICT_UNKNOWN for an error: neither passes a gate. */
static enum fatbin_verdict judge(const uint8_t *data, size_t size, const struct fatbin_gpu *gpu)
{
	enum fatbin_verdict verdict = FATBIN_VERDICT_UNKNOWN;
	const struct fatbin_result *result;
	fatbin_file *file;

	if (fatbin_open_memory(data, size, NULL, &file, NULL) == FATBIN_OK &&
	    fatbin_check(file, gpu, NULL, &result, NULL) == FATBIN_OK) {
		verdict = result->verdict;
		fatbin_result_free(result);
	}
	fatbin_close(file);
	return verdict;
}

static bool fails(enum fatbin_verdict verdict)
{
	return verdict == FATBIN_VERDICT_FAILS || verdict == FATBIN_VERDICT_PARTIAL;
}

/* Where only a search finds containers, nothing says that one should have been there. */
static bool is_searched(struct blob blob)
{
	const struct fatbin_container *first;
	fatbin_file *file;
	bool searched;

	if (fatbin_open_memory(blob.data, blob.size, NULL, &file, NULL) != FATBIN_OK)
		return false;
	first = fatbin_file_container(file, 0);
	searched = first &&
		   (first->role == FATBIN_ROLE_DATA ||
		    (fatbin_file_info(file)->format == FATBIN_FORMAT_ELF && !*first->section));
	fatbin_close(file);
	return searched;
}

static size_t failing_pairs;

static void expect_bad(const char *path, struct blob whole, size_t start, size_t length,
		       const struct fatbin_gpu *gpu)
{
	uint8_t *copy = malloc(whole.size);
	enum fatbin_verdict verdict;

	assert_non_null(copy);
	memcpy(copy, whole.data, whole.size);
	memset(copy + start, 0, (size_t)fb_min(length, whole.size - start));
	verdict = judge(copy, whole.size, gpu);
	free(copy);
	if (!fails(verdict) && verdict != FATBIN_VERDICT_UNKNOWN)
		fail_msg("%s passes on %u with %zu zeros at %zu", path, gpu->cc, length, start);
}

static void zero_parts(const char *path, struct blob whole, const struct fatbin_gpu *gpu)
{
	uint32_t random = SEED;

	failing_pairs++;
	for (size_t start = 0; start < whole.size; start++)
		expect_bad(path, whole, start, whole.size, gpu);
	/* A disk or a download loses whole sectors. */
	for (int i = 0; whole.size && i < TRIES; i++) {
		size_t start = next_random(&random) % whole.size / SECTOR * SECTOR;

		expect_bad(path, whole, start, (size_t)SECTOR << next_random(&random) % 5, gpu);
	}
}

static void zero_file(const char *path)
{
	struct blob whole = file_blob(path);

	for (size_t i = 0; !is_searched(whole) && i < FB_COUNT(gpu_names); i++) {
		fatbin_machine *machine;

		assert_int_equal(fatbin_machine_named(gpu_names[i], NULL, &machine, NULL),
				 FATBIN_OK);
		if (fails(judge(whole.data, whole.size, fatbin_machine_gpu(machine, 0))))
			zero_parts(path, whole, fatbin_machine_gpu(machine, 0));
		fatbin_machine_free(machine);
	}
	free(whole.data);
}

static void failing_fixtures_stay_bad_with_zeros(void **state)
{
	(void)state;
	for_each_fixture(zero_file);
	for_each_path(BUILT "edges/*", zero_file);
	for_each_path(BUILT "stubs/*", zero_file);
	assert_true(failing_pairs > 100);
}

static void expect_damage(struct blob blob, size_t start, size_t end)
{
	fatbin_file *file;

	memset(blob.data + start, 0, (size_t)fb_min(end, blob.size) - start);
	assert_int_equal(fatbin_open_memory(blob.data, blob.size, NULL, &file, NULL),
			 FATBIN_ERROR_DAMAGED);
	free(blob.data);
}

static size_t first_container(const char *path)
{
	fatbin_file *file;
	size_t offset;

	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	offset = (size_t)fatbin_file_container(file, 0)->offset;
	fatbin_close(file);
	return offset;
}

static void zeros_are_damage(void **state)
{
	static const char dll[] = BUILT "hosts/pe64.dll";
	struct blob one = file_blob(BUILT "containers/sm80.fatbin");
	struct blob two = file_blob(BUILT "containers/sm80.fatbin");
	struct blob cubin = file_blob(BUILT "loose/fills80.cubin");
	size_t sections = (size_t)fb_le64(cubin.data + offsetof(Elf64_Ehdr, e_shoff));
	struct section empty = { .name = ".nv_fatbin" };
	size_t size = one.size;

	(void)state;
	append_blob(&two, file_blob(BUILT "containers/sm90.fatbin"), 1);
	expect_damage(two, size, SIZE_MAX);
	expect_damage(one, size - 200, SIZE_MAX);
	expect_damage(file_blob(dll), first_container(dll), SIZE_MAX);
	expect_damage(file_blob(dll), first_container(dll) + 1000, SIZE_MAX);
	expect_damage(cubin, sections, SIZE_MAX);
	expect_damage(file_blob(BUILT "loose/fills80.cubin"), sizeof(Elf64_Ehdr), sections);
	append_filler(&empty.content, 0, 4096);
	expect_damage(forge_elf(EM_X86_64, &empty, 1), 0, 0);
}

int test_zeros(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failing_fixtures_stay_bad_with_zeros),
		cmocka_unit_test(zeros_are_damage),
	};

	return cmocka_run_group_tests_name("zeros", tests, NULL, NULL);
}
