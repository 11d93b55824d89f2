#include "unpack/walk.h"

/* Packages are read side by side and inside each other, so their threads are counted together. */
static atomic_uint helpers;

void share_work(size_t count, unsigned jobs, parallel_task *task, void *context)
{
	unsigned busy = helpers;
	unsigned taken;

	do
		taken = count && busy + 1 < jobs ? (unsigned)smaller(count, jobs - busy) - 1 : 0;
	while (!atomic_compare_exchange_weak(&helpers, &busy, busy + taken));
	parallel_for(count, taken + 1, task, context);
	helpers -= taken;
}
