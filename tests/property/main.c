/* Usage: property SCRATCH-DIRECTORY SEED-DIRECTORY [TEST-PATTERN] */
#include <glob.h>
#include <stdio.h>

#include "property.h"

static const char *scratch;
static const char *seeds;

void for_each_path(const char *pattern, void (*visit)(const char *path))
{
	glob_t found;

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		visit(found.gl_pathv[i]);
	globfree(&found);
}

void for_each_fixture(void (*visit)(const char *path))
{
	char payloads[4096];

	snprintf(payloads, sizeof(payloads), "%s/payloads/*", seeds);
	for_each_path(BUILT "programs/*", visit);
	for_each_path(BUILT "hosts/*", visit);
	for_each_path(BUILT "containers/*.fatbin", visit);
	for_each_path(BUILT "concat/*", visit);
	for_each_path(BUILT "loose/*", visit);
	for_each_path(BUILT "traits/*", visit);
	for_each_path(payloads, visit);
}

const char *scratch_path(const char *name)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/%s", scratch, name);
	return path;
}

const char *save_bytes(const char *name, const void *data, size_t size)
{
	const char *path = scratch_path(name);
	FILE *file = fopen(path, "wb");

	REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
	return path;
}

int main(int argc, char **argv)
{
	static int (*const groups[])(void) = { test_limits,    test_cost,      test_dependencies,
					       test_names,     test_refusals,  test_searches,
					       test_shrinking, test_cuts,      test_zeros,
					       test_traits,    test_shortcuts, test_allocation };
	int failed = 0;

	REQUIRE(argc >= 3);
	scratch = argv[1];
	seeds = argv[2];
	if (argc > 3)
		cmocka_set_test_filter(argv[3]);
	for (size_t i = 0; i < FB_COUNT(groups); i++)
		failed += groups[i]();
	return failed != 0;
}
