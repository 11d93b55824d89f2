/* A file that shrinks during the scan, or before its payloads are read, is an error of I/O. */
#include <stdlib.h>
#include <unistd.h>

#include "forge.h"

static void shrink_during_scan(const char *fixture)
{
	size_t size;
	uint8_t *data = load_file(fixture, &size);
	const size_t lengths[] = { 0, size / 2, size - 1 };
	struct fatbin_error error;
	size_t reads;

	hooks = (struct hooks){ 0 };
	assert_int_equal(open_job(fixture, &error), FATBIN_OK);
	reads = hooks.reads;
	assert_true(reads > 0);
	for (size_t i = 0; i < reads * FB_COUNT(lengths); i++) {
		const char *path = save_bytes("shrinking", data, size);

		hooks = (struct hooks){ .shrinking_read = i / FB_COUNT(lengths) + 1,
					.shrinking_path = path,
					.shrunk_size = lengths[i % FB_COUNT(lengths)] };
		if (open_job(path, &error) != FATBIN_ERROR_IO ||
		    !strstr(error.text, "while it was"))
			fail_msg("%s was cut to %zu bytes before read %zu, unnoticed", fixture,
				 hooks.shrunk_size, hooks.shrinking_read);
	}
	hooks = (struct hooks){ 0 };
	free(data);
}

static void shrinking_during_the_scan(void **state)
{
	(void)state;
	save("sm80.o", file_blob(BUILT "hosts/sm80.o"));
	save("sm90.o", file_blob(BUILT "hosts/sm90.o"));
	for_each_fixture(shrink_during_scan);
}

/* Opens path, cuts victim within the last container, and asks for everything. */
static void shrink_after_scan(const char *path, const char *victim)
{
	struct answer answer = { 0 };
	fatbin_file *file;
	size_t count;

	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	count = fatbin_file_info(file)->container_count;
	if (count) {
		const struct fatbin_container *last = fatbin_file_container(file, count - 1);

		assert_int_equal(truncate(scratch_path(victim), (off_t)last->offset + 1), 0);
		ask_file(&answer, file, ASK_ALL);
		assert_int_equal(answer.failures, FAILURE(FATBIN_ERROR_IO));
	}
	fatbin_close(file);
}

static void shrink_fixture_after_scan(const char *fixture)
{
	save("sm80.o", file_blob(BUILT "hosts/sm80.o"));
	save("sm90.o", file_blob(BUILT "hosts/sm90.o"));
	shrink_after_scan(save("shrinking", file_blob(fixture)),
			  strstr(fixture, "/thin.a") ? "sm90.o" : "shrinking");
}

static void shrinking_after_the_scan(void **state)
{
	(void)state;
	for_each_fixture(shrink_fixture_after_scan);
}

int test_shrinking(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shrinking_during_the_scan),
		cmocka_unit_test(shrinking_after_the_scan),
	};

	return cmocka_run_group_tests_name("shrinking", tests, NULL, NULL);
}
