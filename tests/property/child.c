/* Jobs that run under caps on memory and processor time. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "property.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* Sanitizers reserve terabytes of addresses, and slow the work down several times. */
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ADDRESS_CAP 0
#define SECONDS_CAP 30
#else
#define ADDRESS_CAP (512 * FB_MIB)
#define SECONDS_CAP 10
#endif

static void cap(int resource, rlim_t most)
{
	REQUIRE(!most || setrlimit(resource, &(struct rlimit){ most, most }) == 0);
}

static _Noreturn void be_child(job *run, const char *path, int report)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
	struct fatbin_error error = { 0 };

	/* cmocka's handlers would go on to the next test in this process too. */
	for (size_t i = 0; i < FB_COUNT(crashes); i++)
		signal(crashes[i], SIG_DFL);
	cap(RLIMIT_AS, ADDRESS_CAP);
	cap(RLIMIT_CPU, SECONDS_CAP);
	error.code = run(path, &error);
	exit(write(report, &error, sizeof(error)) != sizeof(error));
}

struct fatbin_error run_capped(job *run, const char *path)
{
	struct fatbin_error error = { 0 };
	int ends[2];
	int status;
	pid_t child;

	assert_int_equal(pipe(ends), 0);
	fflush(NULL);
	child = fork();
	if (!child)
		be_child(run, path, ends[1]);
	close(ends[1]);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_int_equal(read(ends[0], &error, sizeof(error)), sizeof(error));
	close(ends[0]);
	unlink(path);
	return error;
}

enum fatbin_status open_job(const char *path, struct fatbin_error *error)
{
	fatbin_file *file;
	enum fatbin_status status = fatbin_open(path, NULL, &file, error);

	fatbin_close(file);
	return status;
}

static int ignore_kernel(const struct fatbin_kernel *kernel, void *context)
{
	(void)kernel;
	(void)context;
	return 0;
}

enum fatbin_status kernels_job(const char *path, struct fatbin_error *error)
{
	fatbin_file *file;
	enum fatbin_status status = fatbin_open(path, NULL, &file, error);

	if (!status)
		status = fatbin_image_kernels(file, 0, 0, ignore_kernel, NULL, error);
	fatbin_close(file);
	return status;
}

enum fatbin_status description_job(const char *path, struct fatbin_error *error)
{
	size_t size;
	uint8_t *text = load_file(path, &size);
	fatbin_machine *machine;
	enum fatbin_status status = fatbin_machine_parse(text, size, NULL, &machine, error);

	fatbin_machine_free(machine);
	free(text);
	return status;
}
