#include "common/parallel.h"

#include <stdatomic.h>

#include "common/os.h"

struct work {
	size_t count;
	parallel_task *task;
	void *context;
	atomic_size_t next;
	atomic_uint workers;
};

static void run_worker(void *context)
{
	struct work *work = context;
	unsigned worker = work->workers++;

	for (size_t index = work->next++; index < work->count; index = work->next++)
		work->task(index, worker, work->context);
}

void parallel_for(size_t count, unsigned jobs, parallel_task *task, void *context)
{
	struct work work = { .count = count, .task = task, .context = context };
	struct list threads = { 0 };

	for (size_t i = 1; i < jobs && i < count; i++) {
		struct os_thread *thread = os_thread_start(run_worker, &work);

		if (thread)
			list_add(&threads, thread);
	}
	run_worker(&work);
	for (size_t i = 0; i < threads.count; i++)
		os_thread_join(threads.items[i]);
	list_clear(&threads, NULL);
}
