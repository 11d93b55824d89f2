/* Threads share handles and run the start-up check at once. Meant for ThreadSanitizer. */
#include <dlfcn.h>
#include <pthread.h>

#include "support.h"

#define THREADS 8
#define ROUNDS 20

struct worker {
	pthread_t thread;
	pthread_barrier_t *start;
	const fatbin_file *file;
	const struct fatbin_gpu *gpu;
	int right_answers;
};

static int count_kernel(const struct fatbin_kernel *kernel, void *count)
{
	*(int *)count += kernel->name[0] != '\0';
	return 0;
}

static bool file_answers_right(const struct worker *worker)
{
	struct fatbin_check_options options = { .size = sizeof(options),
						.flags = FATBIN_CHECK_DEEP };
	const struct fatbin_result *result;
	int kernels = 0;
	bool right = !fatbin_check(worker->file, worker->gpu, &options, &result, NULL) &&
		     result->verdict == FATBIN_VERDICT_PARTIAL && result->units == 4 &&
		     result->units_failing == 2;

	fatbin_result_free(result);
	return right && !fatbin_image_kernels(worker->file, 0, 0, count_kernel, &kernels, NULL) &&
	       kernels == 1;
}

static bool preflight_answers_right(enum fatbin_probe probe)
{
	struct fatbin_preflight_options options = { .size = sizeof(options), .probe = probe };
	const struct fatbin_report *report;
	bool right =
		!fatbin_preflight(&options, &report) && report->verdict == FATBIN_VERDICT_NATIVE;

	fatbin_report_free(report);
	return right;
}

/* cmocka's assertions must stay in the main thread. */
static void *work(void *argument)
{
	struct worker *worker = argument;

	pthread_barrier_wait(worker->start);
	for (int i = 0; i < ROUNDS; i++)
		worker->right_answers +=
			file_answers_right(worker) &&
			preflight_answers_right(i % 2 ? FATBIN_PROBE_NVML : FATBIN_PROBE_CUDA);
	return NULL;
}

TEST(shared_handles_and_preflight)
{
	/* Like units are first read by the check, so the threads race to fill the caches. */
	fatbin_file *file = open_recipe(
		&(struct recipe){ .units = "compute_80+zstd | compute_80+zstd | sm_80 | sm_80" });
	fatbin_machine *machine = name_gpu("9.0", NULL, FATBIN_JIT_AUTO);
	void *library = dlopen(HOSTS "libsm90.so", RTLD_NOW);
	struct worker workers[THREADS];
	pthread_barrier_t start;

	(void)state;
	set_environment(HOPPER_AND_PASCAL);
	pthread_barrier_init(&start, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .start = &start,
					      .file = file,
					      .gpu = fatbin_machine_gpu(machine, 0) };
		EXPECT_EQ(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	for (size_t i = 0; i < THREADS; i++)
		EXPECT_EQ(workers[i].right_answers, ROUNDS);
	pthread_barrier_destroy(&start);
	dlclose(library);
	fatbin_machine_free(machine);
	fatbin_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(shared_handles_and_preflight),
	};

	return cmocka_run_group_tests_name("threads", tests, NULL, NULL);
}
