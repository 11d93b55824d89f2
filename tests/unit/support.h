/* What the tests share. They run in the root of the repository. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cmocka needs the headers above. */
#include <cmocka.h>
#include <fatbin.h>

#include "builder.h"

#ifndef SCRATCH
#define SCRATCH "build/unit/"
#endif
#define FIXTURES "tests/fixtures/"
#define CONTAINERS FIXTURES "built/containers/"
#define HOSTS FIXTURES "built/hosts/"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(void **state)
#define CASE(name) cmocka_unit_test_setup(name, reset_environment)

/* Names the row of a table that is being checked, for the message of a failure. */
#define ROW(...) ((void)state, snprintf(current_row, sizeof(current_row), __VA_ARGS__))
extern char current_row[512];

/* These end the test on a mismatch. A NULL string equals NULL only. */
#define EXPECT(condition) expect_number(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EXPECT_EQ(got, wanted)                                                                     \
	expect_number((long long)(got), (long long)(wanted), #got, __FILE__, __LINE__)
#define EXPECT_STR(got, wanted) expect_same_text(got, wanted, __FILE__, __LINE__)
/* phrases is a list such as "present|also present|!absent". */
#define EXPECT_SAYS(text, phrases) expect_phrases(text, phrases, __FILE__, __LINE__)
#define EXPECT_OK(call) expect_status(call, FATBIN_OK, __FILE__, __LINE__)
#define EXPECT_STATUS(call, wanted) expect_status(call, wanted, __FILE__, __LINE__)

/* Pass this to a call, and a failed EXPECT_OK shows its text. */
extern struct fatbin_error last_error;

void expect_number(long long got, long long wanted, const char *what, const char *file, int line);
void expect_same_text(const char *got, const char *wanted, const char *file, int line);
void expect_phrases(const char *text, const char *phrases, const char *file, int line);
void expect_status(enum fatbin_status got, enum fatbin_status wanted, const char *file, int line);

/* Clears the variables that steer the library and the fake driver. */
int reset_environment(void **state);

/* Sets variables from "NAME=VALUE&NAME=VALUE", after clearing all others. */
void set_environment(const char *settings);

/* A machine for the fake driver. */
#define HOPPER_AND_PASCAL "FAKE_GPUS=NVIDIA H100:9.0;Quadro P2000:6.1&"

/* Formats a path, which is valid until the next call. */
const char *path_in(const char *directory, const char *name);

void read_blob(const char *path, struct blob *blob);
fatbin_file *open_file(const char *directory, const char *name);

/* The file is valid until the next call. */
fatbin_file *open_recipe(const struct recipe *recipe);

fatbin_machine *name_gpu(const char *name, const char *driver, enum fatbin_jit jit);
const struct fatbin_result *check(const fatbin_file *file, const struct fatbin_gpu *gpu,
				  uint64_t flags);
const struct fatbin_result *check_on(const fatbin_file *file, const char *gpu, const char *driver,
				     enum fatbin_jit jit, uint64_t flags);

/* These return text that is valid until the next call. */
const char *target_names(const fatbin_targets *targets);
/* The same for a list, which must be accepted. */
const char *parsed_targets(const char *list);
/* The reason, then a line for each piece of advice that starts "Note: ", "Fix: " or "Rebuild: ". */
const char *wording_of(const struct fatbin_result *result);
/* Each GPU as "INDEX NAME CC CUDA_LEVEL DRIVER_VERSION", joined by "; ". */
const char *gpus_of(const fatbin_machine *machine);

/* A file of tab-separated values, read past its header. */
struct table {
	FILE *stream;
	char line[1024];
	char *fields[16];
	size_t rows;
};

void open_table(struct table *table, const char *path);

/* Closes the file after the last row. */
bool next_row(struct table *table);

int number_in(const char *text);

#endif
