/* The reading that is done ahead of time on a cold file, and that which a pre-flight leaves out. */
#include <stdlib.h>
#include <unistd.h>

#include "forge.h"
#include "inventory/inventory.h"

#define WRAPPER 24
#define LARGE (16 * FB_MIB)

/* A unit with an image for each of so many generations. */
static struct blob unit(unsigned first_cc, unsigned generations, size_t image_size)
{
	struct blob entries = { 0 };

	for (unsigned i = 0; i < generations; i++) {
		struct blob cubin = forge_cubin(text_blob("kernel"), 1);

		append_filler(&cubin, 1, image_size - cubin.size);
		append_blob(&entries, forge_entry(KIND_SASS, first_cc + 10 * i, cubin, 0, 0), 1);
	}
	return forge_container(entries);
}

/* Large and small units in turn, whose wrappers come in the opposite order. */
static struct blob library_with_wrappers(size_t count)
{
	struct section sections[] = { { .name = ".nvFatBinSegment" }, { .name = ".nv_fatbin" } };
	size_t *starts = calloc(count, sizeof(*starts));
	struct blob elf;
	size_t units;

	assert_non_null(starts);
	for (size_t i = 0; i < count; i++) {
		starts[i] = sections[1].content.size;
		append_blob(&sections[1].content, unit(70, 1 + i % 4, i % 3 ? 1024 : 300000), 1);
	}
	append_filler(&sections[0].content, 0, count * WRAPPER);
	units = sections[1].content.size;
	elf = forge_elf(EM_X86_64, sections, FB_COUNT(sections));
	units = elf.size - units;
	for (size_t i = 0; i < count; i++) {
		put_number(&elf, units - (i + 1) * WRAPPER, 0x1466243b1, 8);
		put_number(&elf, units - (i + 1) * WRAPPER + 8, units + starts[i], 8);
	}
	free(starts);
	return elf;
}

static bool was_prefetched(uint64_t offset)
{
	for (size_t i = 0; i < hooks.prefetch_count; i++)
		if (offset >= hooks.prefetched[i].start &&
		    offset + ENTRY_HEADER <= hooks.prefetched[i].end)
			return true;
	return false;
}

static void the_headers_of_a_cold_file_are_asked_for_and_little_else(void **state)
{
	const char *path = save("cold", library_with_wrappers(60));
	const struct fatbin_container *container;
	uint64_t asked = 0;
	fatbin_file *file;

	(void)state;
	hooks = (struct hooks){ 0 };
	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	assert_int_equal(hooks.prefetch_count, 0);
	fatbin_close(file);

	hooks = (struct hooks){ .files_are_cold = true };
	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	assert_int_equal(fatbin_file_info(file)->container_count, 60);
	for (size_t i = 0; (container = fatbin_file_container(file, i)); i++) {
		uint64_t at = container->offset + CONTAINER_HEADER;

		for (size_t k = 0; k < container->image_count; k++) {
			assert_true(was_prefetched(at));
			at += fatbin_file_image(file, i, k)->stored_size;
		}
	}
	for (size_t i = 0; i < hooks.prefetch_count; i++)
		asked += hooks.prefetched[i].end - hooks.prefetched[i].start;
	assert_true(asked < fatbin_file_info(file)->size / 8);
	hooks = (struct hooks){ 0 };
	fatbin_close(file);
	unlink(path);
}

/* Pre-flight first looks at a few containers among the data, which must not change its answer. */
static void a_sample_never_decides_a_preflight(void **state)
{
	static const struct {
		unsigned first_cc;
		unsigned last_cc;
		enum fatbin_verdict verdict;
	} rows[] = { { 90, 70, FATBIN_VERDICT_NATIVE },
		     { 70, 90, FATBIN_VERDICT_NATIVE },
		     { 70, 80, FATBIN_VERDICT_FAILS } };

	(void)state;
	for (size_t i = 0; i < FB_COUNT(rows); i++) {
		struct section sections[] = { { .name = ".nv_fatbin",
						.content = forge_container((struct blob){ 0 }) },
					      { .name = ".ldata" } };
		struct fatbin_preflight_options options = { .size = sizeof(options),
							    .gpu_name = "9.0" };
		const struct fatbin_report *report;

		append_blob(&sections[1].content, unit(rows[i].first_cc, 1, 8192), 1000);
		append_blob(&sections[1].content, unit(rows[i].last_cc, 1, 8192), 1);
		options.module_path =
			save("sampled", forge_elf(EM_X86_64, sections, FB_COUNT(sections)));
		fatbin_preflight(&options, &report);
		assert_int_equal(report->verdict, rows[i].verdict);
		fatbin_report_free(report);
		unlink(options.module_path);
	}
}

static fatbin_file *open_sample(const char *path, enum fatbin_sweep sweep)
{
	struct fatbin_open_options options = { .size = sizeof(options), .sweep = sweep };
	fatbin_file *file;

	assert_int_equal(fb_open_sample(path, &options, &file, NULL), FATBIN_OK);
	return file;
}

static size_t count_sampled(const char *path, enum fatbin_sweep sweep)
{
	fatbin_file *file = open_sample(path, sweep);
	size_t count = fatbin_file_info(file)->container_count;

	fatbin_close(file);
	return count;
}

static void a_sample_of_data_meets_every_long_run(void **state)
{
	struct section data = { .name = ".ldata" };
	const char *path;
	fatbin_file *file;

	(void)state;
	for (unsigned cc = 50; cc <= 90; cc += 10)
		append_blob(&data.content, unit(cc, 1, 4096), cc == 80 ? 50 : 500);
	path = save("runs", forge_elf(EM_X86_64, &data, 1));
	file = open_sample(path, FATBIN_SWEEP_AUTO);
	assert_non_null(fatbin_targets_get(fatbin_file_info(file)->targets, 4));
	assert_in_range(fatbin_file_info(file)->container_count, 5, 200);
	fatbin_close(file);
	unlink(path);
}

/* An archive goes by the name of its file. */
static const char *save_archive(const char *name, unsigned generations)
{
	struct section units = { .name = ".nv_fatbin" };
	struct blob archive = text_blob(ARCHIVE_MAGIC);
	struct blob member;

	append_blob(&units.content, unit(70, generations, 8192), 10);
	member = forge_elf(EM_X86_64, &units, 1);
	append_blob(&archive, forge_member("a.o/", member.size), 1);
	append_blob(&archive, member, 1);
	return save(name, archive);
}

static void only_wide_units_of_nvidias_libraries_end_a_sample(void **state)
{
	(void)state;
	assert_int_equal(count_sampled(save_archive("libcublas.a", 4), FATBIN_SWEEP_AUTO), 2);
	assert_int_equal(count_sampled(save_archive("libcublas.a", 4), FATBIN_SWEEP_ALWAYS), 10);
	assert_int_equal(count_sampled(save_archive("libcublas.a", 3), FATBIN_SWEEP_AUTO), 10);
	assert_int_equal(count_sampled(save_archive("libown.a", 4), FATBIN_SWEEP_AUTO), 10);
}

static void a_sample_leaves_out_the_data_of_large_libraries_only(void **state)
{
	struct blob library = file_blob(BUILT "traits/beside-units.so");
	const char *path;
	fatbin_file *file;

	(void)state;
	assert_int_equal(count_sampled(BUILT "traits/beside-units.so", FATBIN_SWEEP_IF_CUDA), 2);
	library.hole = LARGE;
	path = save("large", library);
	assert_int_equal(count_sampled(path, FATBIN_SWEEP_IF_CUDA), 1);
	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	assert_int_equal(fatbin_file_info(file)->container_count, 2);
	fatbin_close(file);
	unlink(path);
}

int test_shortcuts(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_headers_of_a_cold_file_are_asked_for_and_little_else),
		cmocka_unit_test(a_sample_never_decides_a_preflight),
		cmocka_unit_test(a_sample_of_data_meets_every_long_run),
		cmocka_unit_test(only_wide_units_of_nvidias_libraries_end_a_sample),
		cmocka_unit_test(a_sample_leaves_out_the_data_of_large_libraries_only),
	};

	return cmocka_run_group_tests_name("shortcuts", tests, NULL, NULL);
}
