/* Wrong arguments, and paths that are no regular file, are refused with the right code. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "forge.h"

static void expect_io_error(const char *path, const char *words)
{
	struct fatbin_error error;

	assert_int_equal(open_job(path, &error), FATBIN_ERROR_IO);
	assert_non_null(strstr(error.text, words));
}

/* Opening a FIFO that has no writer would block for ever. */
static void only_regular_files_are_opened(void **state)
{
	struct blob thin = text_blob(THIN_MAGIC);
	int ends[2];

	(void)state;
	unlink(scratch_path("fifo"));
	assert_int_equal(mkfifo(scratch_path("fifo"), 0600), 0);
	expect_io_error(scratch_path("fifo"), "not a regular file");
	expect_io_error(scratch_path("."), "not a regular file");
	expect_io_error(scratch_path("absent"), "cannot open");
	append_blob(&thin, forge_member("fifo/", 0), 1);
	expect_io_error(save("fifo.a", thin), "member fifo: not a regular file");
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(ask_descriptor(ends[0], 0).failures, FAILURE(FATBIN_ERROR_IO));
	close(ends[0]);
	close(ends[1]);
}

static void failed_reads_are_reported(void **state)
{
	int fd = open(save("write-only", text_blob(PTX_START)), O_WRONLY);

	(void)state;
	assert_true(fd >= 0);
	assert_int_equal(ask_descriptor(fd, 0).failures, FAILURE(FATBIN_ERROR_IO));
	close(fd);
}

static void thin_members_need_the_archive_s_path(void **state)
{
	int fd = open(BUILT "hosts/thin.a", O_RDONLY);

	(void)state;
	assert_true(fd >= 0);
	assert_int_equal(ask_descriptor(fd, 0).failures, FAILURE(FATBIN_ERROR_IO));
	close(fd);
}

static void wrong_options_are_refused(void **state)
{
	const struct fatbin_open_options wrong[][2] = {
		{ { .size = 0 } },
		{ { .size = sizeof(wrong[0][0]), .reserved = 1 } },
		{ { .size = sizeof(wrong[0]) }, { .size = 1 } }, /* a field of a later release */
	};
	fatbin_file *file;

	(void)state;
	for (size_t i = 0; i < FB_COUNT(wrong); i++)
		assert_int_equal(fatbin_open(BUILT "hosts/sm80.o", wrong[i], &file, NULL),
				 FATBIN_ERROR_ARGUMENT);
}

static void wrong_indices_and_short_buffers_are_refused(void **state)
{
	uint8_t buffer[16];
	fatbin_file *file;
	int counts;

	(void)state;
	assert_int_equal(fatbin_open(BUILT "hosts/sm80.o", NULL, &file, NULL), FATBIN_OK);
	for (size_t i = 0; i < 2; i++) {
		assert_int_equal(fatbin_container_read(file, i, buffer, sizeof(buffer), NULL),
				 FATBIN_ERROR_ARGUMENT);
		assert_int_equal(fatbin_image_read(file, 0, i, buffer, sizeof(buffer), NULL),
				 FATBIN_ERROR_ARGUMENT);
	}
	assert_int_equal(fatbin_container_counts(file, 1, &counts, NULL), FATBIN_ERROR_ARGUMENT);
	fatbin_close(file);
}

int test_refusals(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_regular_files_are_opened),
		cmocka_unit_test(failed_reads_are_reported),
		cmocka_unit_test(thin_members_need_the_archive_s_path),
		cmocka_unit_test(wrong_options_are_refused),
		cmocka_unit_test(wrong_indices_and_short_buffers_are_refused),
	};

	return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
