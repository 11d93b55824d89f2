/* A file cut at any length is an error or the same answer, unless what is left is a whole file. */
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "forge.h"

/* No container says that another follows, and no member does, unless the index names it. */
static bool ends_between_parts(const uint8_t *data, size_t size, size_t length)
{
	enum fatbin_format format = fatbin_identify(data, size);
	size_t at = format == FATBIN_FORMAT_ARCHIVE ? strlen(ARCHIVE_MAGIC) : 0;

	if (format == FATBIN_FORMAT_ARCHIVE)
		return length == at;
	while (format == FATBIN_FORMAT_FATBIN && at < length)
		at += CONTAINER_HEADER + (size_t)fb_le64(data + at + 8);
	return at && at == length;
}

/* PTX has no length or end mark. Only a cut within a function shows. */
static bool ends_outside_functions(const uint8_t *data, size_t size, size_t length)
{
	bool inside = false;

	for (size_t at = 0; at < length; at++) {
		if (length - at >= 6 && memcmp(data + at, ".entry", 6) == 0)
			inside = true;
		else if (at && data[at - 1] == '\n' && data[at] == '}')
			inside = false;
	}
	return fatbin_identify(data, size) == FATBIN_FORMAT_PTX && !inside;
}

static void cut_bytes(const char *label, struct blob blob)
{
	struct answer whole = ask_memory(blob.data, blob.size, ASK_VERDICTS);

	/* The members of a thin archive cannot be found from memory. */
	if (memcmp(blob.data, THIN_MAGIC, strlen(THIN_MAGIC)) != 0)
		assert_int_equal(whole.failures, 0);
	for (size_t length = blob.size; !whole.failures && length-- > 0;) {
		struct answer cut;

		ASAN_POISON_MEMORY_REGION(blob.data + length, blob.size - length);
		cut = ask_memory(blob.data, length, ASK_VERDICTS);
		ASAN_UNPOISON_MEMORY_REGION(blob.data + length, blob.size - length);
		if (cut.failures != FAILURE(FATBIN_ERROR_DAMAGED) &&
		    cut.failures != FAILURE(FATBIN_ERROR_FORMAT) && cut.digest != whole.digest &&
		    !ends_between_parts(blob.data, blob.size, length) &&
		    !ends_outside_functions(blob.data, blob.size, length))
			fail_msg("%s answers differently when cut to %zu bytes", label, length);
	}
	free(blob.data);
}

static void cut_file(const char *path)
{
	cut_bytes(path, file_blob(path));
}

static void fixtures_cut_at_every_length(void **state)
{
	(void)state;
	for_each_fixture(cut_file);
}

static void two_containers_cut_at_every_length(void **state)
{
	struct blob both = file_blob(BUILT "containers/sm80.fatbin");

	(void)state;
	append_blob(&both, file_blob(BUILT "containers/sm90.fatbin"), 1);
	cut_bytes("two containers", both);
}

static void thin_archive_cut_at_every_length(void **state)
{
	struct blob thin = file_blob(BUILT "hosts/thin.a");
	struct answer whole = ask_path(BUILT "hosts/thin.a", ASK_VERDICTS);

	(void)state;
	assert_int_equal(whole.failures, 0);
	save("sm80.o", file_blob(BUILT "hosts/sm80.o"));
	save("sm90.o", file_blob(BUILT "hosts/sm90.o"));
	for (size_t length = 0; length <= thin.size; length++) {
		struct answer cut = ask_path(save_bytes("thin.a", thin.data, length), ASK_VERDICTS);

		assert_true(cut.digest == whole.digest || (cut.failures && length < thin.size) ||
			    ends_between_parts(thin.data, thin.size, length));
	}
	free(thin.data);
}

int test_cuts(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fixtures_cut_at_every_length),
		cmocka_unit_test(two_containers_cut_at_every_length),
		cmocka_unit_test(thin_archive_cut_at_every_length),
	};

	return cmocka_run_group_tests_name("cuts", tests, NULL, NULL);
}
