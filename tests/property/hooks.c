/* Stand-ins that the linker's --wrap puts between the library and what it calls. */
#include <errno.h>
#include <unistd.h>

#include "base/os.h"
#include "property.h"
#include "inventory/payload.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

struct hooks hooks;

static bool must_fail(void)
{
	size_t number = ++hooks.allocations;

	if (!hooks.failing_allocation || number < hooks.failing_allocation ||
	    (number > hooks.failing_allocation && !hooks.keep_failing))
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block)
{
	hooks.live_blocks += block != NULL;
	return block;
}

WRAP(void *, malloc, size_t size)
{
	return must_fail() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
	return must_fail() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size)
{
	if (must_fail())
		return NULL;
	return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

WRAP(void, free, void *block)
{
	hooks.live_blocks -= block != NULL;
	__real_free(block);
}

WRAP(fb_status, fb_os_read, int fd, uint64_t offset, void *buffer, size_t size, size_t *got,
     struct fatbin_error *error)
{
	if (++hooks.reads == hooks.shrinking_read)
		REQUIRE(truncate(hooks.shrinking_path, (off_t)hooks.shrunk_size) == 0);
	hooks.bytes_read += size;
	return __real_fb_os_read(fd, offset, buffer, size, got, error);
}

WRAP(bool, fb_os_is_in_memory, int fd, uint64_t offset)
{
	return __real_fb_os_is_in_memory(fd, offset) && !hooks.files_are_cold;
}

WRAP(void, fb_os_prefetch, int fd, uint64_t offset, uint64_t size)
{
	if (hooks.prefetch_count < FB_COUNT(hooks.prefetched)) {
		hooks.prefetched[hooks.prefetch_count].start = offset;
		hooks.prefetched[hooks.prefetch_count++].end = offset + size;
	}
	__real_fb_os_prefetch(fd, offset, size);
}

WRAP(fb_status, fb_decompress, enum fatbin_compression compression, const void *packed,
     size_t packed_size, void *out, size_t size, struct fatbin_error *error)
{
	hooks.bytes_unpacked += size;
	return __real_fb_decompress(compression, packed, packed_size, out, size, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
