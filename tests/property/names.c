/* Names from a file reach the caller as harmless text: each byte that is not becomes '?'. */
#include <stdio.h>
#include <stdlib.h>

#include "forge.h"

static const struct {
	const char *raw;
	const char *shown;
} names[] = {
	{ "<\x1b[2J>", "<?[2J>" },
	{ "<\x1b]0;x\a>", "<?]0;x?>" },
	{ "<\r\t\b\x7f>", "<?\?\?\?>" },
	{ "<\xc2\x9b>", "<?\?>" },	       /* CSI as one character */
	{ "<\xe2\x80\xae>", "<?\?\?>" },       /* right-to-left override */
	{ "<\xe2\x80\x8f>", "<?\?\?>" },       /* right-to-left mark */
	{ "<\xc0\x9b>", "<?\?>" },	       /* an overlong escape */
	{ "<\xed\xa0\x80>", "<?\?\?>" },       /* a surrogate */
	{ "<\xf4\x90\x80\x80>", "<?\?\?\?>" }, /* past U+10FFFF */
	{ "<\xff\xe2\x82>", "<?\?\?>" },       /* no character, and half of one */
	{ "<%s%n>", "<%s%n>" },
	{ "<\xc3\xa9\xe6\xa0\xb8\xf0\x9f\x9a\x80>", "<\xc3\xa9\xe6\xa0\xb8\xf0\x9f\x9a\x80>" },
};

static struct blob unit(unsigned cc, const char *kernel)
{
	return forge_container(forge_entry(KIND_SASS, cc, forge_cubin(text_blob(kernel), 1), 0, 0));
}

static struct blob archive_of(const char *name, struct blob member)
{
	struct blob archive = text_blob(ARCHIVE_MAGIC);

	append_blob(&archive, forge_member(name, member.size), 1);
	append_blob(&archive, member, 1);
	return archive;
}

static fatbin_file *open_blob(struct blob blob)
{
	struct answer answer = { 0 };
	fatbin_file *file;

	assert_int_equal(fatbin_open(save("names", blob), NULL, &file, NULL), FATBIN_OK);
	ask_file(&answer, file, ASK_ALL);
	assert_int_equal(answer.failures, 0);
	return file;
}

static void sections_and_members_are_printable(void **state)
{
	(void)state;
	for (size_t i = 0; i < FB_COUNT(names); i++) {
		struct section section = { .name = names[i].raw, .content = unit(80, "kernel") };
		fatbin_file *file =
			open_blob(archive_of(names[i].raw, forge_elf(EM_X86_64, &section, 1)));

		assert_string_equal(fatbin_file_container(file, 0)->section, names[i].shown);
		assert_string_equal(fatbin_file_container(file, 0)->member, names[i].shown);
		fatbin_close(file);
	}
}

static void failing_kernels_are_printable(void **state)
{
	fatbin_machine *machine;

	(void)state;
	assert_int_equal(fatbin_machine_named("8.0", NULL, &machine, NULL), FATBIN_OK);
	for (size_t i = 0; i < FB_COUNT(names); i++) {
		struct blob units = unit(80, "kernel");
		const struct fatbin_result *result;
		fatbin_file *file;

		append_blob(&units, unit(90, names[i].raw), 1);
		file = open_blob(units);
		assert_int_equal(
			fatbin_check(file, fatbin_machine_gpu(machine, 0), NULL, &result, NULL),
			FATBIN_OK);
		assert_int_equal(result->verdict, FATBIN_VERDICT_PARTIAL);
		assert_string_equal(result->symbol, names[i].shown);
		fatbin_result_free(result);
		fatbin_close(file);
	}
	fatbin_machine_free(machine);
}

static void errors_are_printable(void **state)
{
	(void)state;
	for (size_t i = 0; i < FB_COUNT(names); i++) {
		const char *path = save("names", archive_of(names[i].raw, text_blob(ELFMAG)));
		struct fatbin_error error;

		assert_int_equal(open_job(path, &error), FATBIN_ERROR_DAMAGED);
		assert_non_null(strstr(error.text, names[i].shown));
		assert_int_equal(ask_list(names[i].raw).failures, FAILURE(FATBIN_ERROR_ARGUMENT));
		assert_int_equal(ask_gpu_name("8.0", names[i].raw).failures,
				 FAILURE(FATBIN_ERROR_ARGUMENT));
	}
}

/* An error holds only so much of a name, and may cut it within a character. */
static void long_names_are_cut_to_valid_text(void **state)
{
	(void)state;
	for (size_t shift = 0; shift < 3; shift++) {
		struct blob name = { 0 };

		append_filler(&name, 'x', shift);
		append_blob(&name, text_blob("\xe6\xa0\xb8"), 1000);
		append_filler(&name, 0, 1);
		assert_int_not_equal(ask_list((char *)name.data).failures, 0);
		assert_int_not_equal(ask_gpu_name((char *)name.data, NULL).failures, 0);
		free(name.data);
	}
}

int test_names(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sections_and_members_are_printable),
		cmocka_unit_test(failing_kernels_are_printable),
		cmocka_unit_test(errors_are_printable),
		cmocka_unit_test(long_names_are_cut_to_valid_text),
	};

	return cmocka_run_group_tests_name("names", tests, NULL, NULL);
}
