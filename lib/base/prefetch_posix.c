/* The two calls of os.h that concern the page cache. */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>

#include "base/bytes.h"
#include "base/os.h"

/* Linux cuts a longer request down to the read-ahead of the disk, which is at least this. */
#define PREFETCH_STEP (128 * FB_KIB)

bool fb_os_is_in_memory(int fd, uint64_t offset)
{
	char byte;

	return preadv2(fd, &(struct iovec){ &byte, 1 }, 1, (off_t)offset, RWF_NOWAIT) >= 0 ||
	       errno != EAGAIN;
}

void fb_os_prefetch(int fd, uint64_t offset, uint64_t size)
{
	for (uint64_t done = 0; done < size; done += PREFETCH_STEP)
		posix_fadvise(fd, (off_t)(offset + done), (off_t)fb_min(size - done, PREFETCH_STEP),
			      POSIX_FADV_WILLNEED);
}
