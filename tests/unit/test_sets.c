/* Sets through the C interface. tests/cli has a case for each rule of packages and needs. */
#include <sys/resource.h>

#include "environment.h"
#include "support.h"

static fatbin_set *read_path(const char *path, const struct fatbin_set_options *options)
{
	fatbin_set *set;

	EXPECT_OK(fatbin_set_new(options, &set, &last_error));
	EXPECT_OK(fatbin_set_add_path(set, path, &last_error));
	EXPECT_OK(fatbin_set_read(set, &last_error));
	return set;
}

static const struct fatbin_member *member_named(const fatbin_set *set, const char *name)
{
	const struct fatbin_member *member;

	for (size_t i = 0; (member = fatbin_set_member(set, i)); i++)
		if (strstr(member->path, name))
			return member;
	fail_msg("no member is named %s", name);
	return NULL;
}

static const struct fatbin_answer *ask(const fatbin_set *set, const fatbin_machine *machine,
				       uint64_t flags)
{
	struct fatbin_check_options options = { .size = sizeof(options), .flags = flags };
	const struct fatbin_answer *answer;

	EXPECT_OK(fatbin_set_check(set, fatbin_machine_gpu(machine, 0), &options, &answer,
				   &last_error));
	return answer;
}

TEST(each_file_has_its_package_and_need)
{
	static const char *const rows[][2] = {
		{ "libkit.so", "core" },     { "_hopper.so", "optional" },
		{ "_trt.so", "optional" },   { "libq_cuda130.so", "alternative" },
		{ "tests/case.so", "data" },
	};
	fatbin_set *set = read_path(write_environment("sets"), NULL);

	for (size_t i = 0; i < COUNT(rows); i++) {
		const struct fatbin_member *member = member_named(set, rows[i][0]);

		ROW("%s", rows[i][0]);
		EXPECT_STR(fatbin_need_name(member->need), rows[i][1]);
		EXPECT_EQ(member->need_reason != NULL, member->need != FATBIN_NEED_CORE);
		EXPECT_STR(member->package->name, "kit");
		EXPECT_STR(member->package->version, "1.0");
		EXPECT_STR(fatbin_package_kind_name(member->package->kind), "pip");
		EXPECT_STR(fatbin_nature_name(member->package->nature), "device-code");
	}
	fatbin_set_free(set);
}

TEST(one_answer_for_each_gpu_with_the_files_behind_it)
{
	static const struct {
		const char *gpu;
		const char *driver;
		uint64_t flags;
		const char *verdict;
		const char *culprit;
		const char *remedy;
	} rows[] = {
		{ "A100", "12.4", 0, "native", NULL, NULL },
		{ "A100", NULL, FATBIN_CHECK_STRICT, "fails", "_hopper.so", "other-build" },
		{ "A100", "11.8", 0, "fails", "libkit.so", "driver" },
		{ "T4", NULL, 0, "fails", "libkit.so", "other-build" },
	};
	fatbin_set *set = read_path(write_environment("sets"), NULL);

	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_machine *machine = name_gpu(rows[i].gpu, rows[i].driver, FATBIN_JIT_AUTO);
		const struct fatbin_answer *answer = ask(set, machine, rows[i].flags);

		ROW("row %zu", i);
		EXPECT_STR(fatbin_verdict_name(answer->verdict), rows[i].verdict);
		EXPECT_EQ(answer->packages[0]->verdict, answer->verdict);
		EXPECT_EQ(!answer->culprits[0], !rows[i].culprit);
		if (rows[i].culprit && answer->culprits[0]) {
			EXPECT_SAYS(answer->culprits[0]->member->path, rows[i].culprit);
			EXPECT_STR(fatbin_remedy_kind_name(answer->remedies[0]->kind),
				   rows[i].remedy);
		}
		fatbin_answer_free(answer);
		fatbin_machine_free(machine);
	}
	fatbin_set_free(set);
}

TEST(a_file_is_a_member_once_however_often_it_is_reached)
{
	const char *root = write_environment("sets");
	const struct fatbin_member *member;
	size_t count = 0;
	fatbin_set *set;

	(void)state;
	EXPECT_OK(fatbin_set_new(NULL, &set, &last_error));
	EXPECT_OK(fatbin_set_add_path(set, path_in(root, "/kit/_C.so"), &last_error));
	EXPECT_OK(fatbin_set_add_path(set, root, &last_error));
	EXPECT_OK(fatbin_set_add_path(set, path_in(root, "/kit/../kit/libkit.so"), &last_error));
	EXPECT_OK(fatbin_set_read(set, &last_error));
	for (size_t i = 0; (member = fatbin_set_member(set, i)); i++)
		count += strstr(member->path, "libkit.so") != NULL;
	EXPECT_EQ(count, 1);
	fatbin_set_free(set);
}

TEST(a_set_holds_more_files_than_there_are_descriptors)
{
	struct rlimit usual;
	const struct fatbin_member *member;
	size_t count = 0;
	fatbin_set *set;

	(void)state;
	EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
	EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 16, usual.rlim_max }), 0);
	set = read_path(HOSTS, NULL);
	EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
	for (; (member = fatbin_set_member(set, count)); count++)
		EXPECT_STR(member->error, NULL);
	EXPECT(count > 16);
	fatbin_set_free(set);
}

static void add_entry(fatbin_set *set, const char *path, struct fatbin_entry_options options)
{
	fatbin_entry *entry;

	options.size = sizeof(options);
	EXPECT_OK(fatbin_entry_new(set, &options, &entry, &last_error));
	EXPECT_OK(fatbin_set_add_entry(set, NULL, entry, path, NULL, &last_error));
}

static void add_built(fatbin_set *set, const char *path, const char *units)
{
	static struct blob blob;
	fatbin_file *file;

	build_host(&(struct recipe){ .units = units }, &blob);
	EXPECT_EQ(fatbin_set_wants(set, path, blob.bytes, blob.size), FATBIN_WANT_FILE);
	EXPECT_OK(fatbin_open_memory(blob.bytes, blob.size, NULL, &file, &last_error));
	add_entry(set, path, (struct fatbin_entry_options){ .file = file });
	memset(&blob, 0, sizeof(blob));
}

TEST(members_of_an_archive_outlive_their_bytes)
{
	fatbin_machine *machine = name_gpu("A100", NULL, FATBIN_JIT_AUTO);
	const struct fatbin_answer *answer;
	fatbin_set *set;

	(void)state;
	EXPECT_OK(fatbin_set_new(NULL, &set, &last_error));
	add_built(set, "kit-2-py3-none-any.whl!kit/core.so", "sm_80 sm_90");
	add_built(set, "kit-2-py3-none-any.whl!kit/hopper.so", "sm_90a");
	EXPECT_OK(fatbin_set_read(set, &last_error));
	answer = ask(set, machine, 0);
	EXPECT_STR(fatbin_set_package(set, 0)->version, "2");
	EXPECT_EQ(answer->verdict, FATBIN_VERDICT_NATIVE);
	EXPECT_EQ(answer->files[1]->result->verdict, FATBIN_VERDICT_FAILS);
	EXPECT_EQ(answer->cautions[0]->caution->kind, FATBIN_CAUTION_OPTIONAL);
	fatbin_answer_free(answer);
	fatbin_set_free(set);
	fatbin_machine_free(machine);
}

TEST(what_was_not_read_does_not_pass)
{
	static const struct fatbin_entry_options rows[] = {
		{ .unopened = "msi", .advice = "Install it." },
		{ .error = "it is cut short" },
		{ .bytes = "version https://git-lfs.github.com/spec/v1", .length = 42 },
	};
	fatbin_machine *machine = name_gpu("A100", NULL, FATBIN_JIT_AUTO);

	for (size_t i = 0; i < COUNT(rows); i++) {
		const struct fatbin_answer *answer;
		fatbin_set *set;

		ROW("row %zu", i);
		EXPECT_OK(fatbin_set_new(NULL, &set, &last_error));
		add_built(set, "a.zip!good.so", "sm_80");
		add_entry(set, "a.zip!other.so", rows[i]);
		EXPECT_OK(fatbin_set_read(set, &last_error));
		answer = ask(set, machine, 0);
		EXPECT_EQ(answer->verdict, FATBIN_VERDICT_UNKNOWN);
		EXPECT_STR(answer->culprits[0]->member->path, "a.zip!other.so");
		fatbin_answer_free(answer);
		fatbin_set_free(set);
	}
	fatbin_machine_free(machine);
}

TEST(without_a_client_that_unpacks_a_package_is_unopened)
{
	fatbin_set *set = read_path(FIXTURES "built/packages/kit.rpm", NULL);

	(void)state;
	EXPECT_STR(fatbin_set_member(set, 0)->unopened, "archive");
	fatbin_set_free(set);
}

TEST(steps_out_of_their_order_are_refused)
{
	fatbin_machine *machine = name_gpu("A100", NULL, FATBIN_JIT_AUTO);
	struct fatbin_entry_options empty = { .size = sizeof(empty) };
	const struct fatbin_answer *answer;
	fatbin_entry *entry;
	fatbin_set *set;

	(void)state;
	EXPECT_STATUS(
		fatbin_set_new(&(struct fatbin_set_options){ sizeof(struct fatbin_set_options),
							     .reserved = 1 },
			       &set, NULL),
		FATBIN_ERROR_ARGUMENT);
	EXPECT_OK(fatbin_set_new(NULL, &set, &last_error));
	EXPECT_STATUS(fatbin_entry_new(set, &empty, &entry, NULL), FATBIN_ERROR_ARGUMENT);
	EXPECT_STATUS(fatbin_set_check(set, fatbin_machine_gpu(machine, 0), NULL, &answer, NULL),
		      FATBIN_ERROR_ARGUMENT);
	EXPECT_OK(fatbin_set_read(set, &last_error));
	EXPECT_STATUS(fatbin_set_read(set, NULL), FATBIN_ERROR_ARGUMENT);
	EXPECT_STATUS(fatbin_set_add_path(set, HOSTS, NULL), FATBIN_ERROR_ARGUMENT);
	fatbin_set_free(set);
	fatbin_machine_free(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(each_file_has_its_package_and_need),
		CASE(one_answer_for_each_gpu_with_the_files_behind_it),
		CASE(a_file_is_a_member_once_however_often_it_is_reached),
		CASE(a_set_holds_more_files_than_there_are_descriptors),
		CASE(members_of_an_archive_outlive_their_bytes),
		CASE(what_was_not_read_does_not_pass),
		CASE(without_a_client_that_unpacks_a_package_is_unopened),
		CASE(steps_out_of_their_order_are_refused),
	};

	return cmocka_run_group_tests_name("sets", tests, NULL, NULL);
}
