/*
 * Each header gives the place of the next, so a file that is not in memory would cost one wait for
 * the disk per image. The wrappers tell where the containers start, which lets the disk fetch the
 * first headers of all of them together, then all the second ones, and so on.
 */
#include <stdlib.h>

#include "base/os.h"
#include "format/scan.h"

/* The system's own read-ahead serves a smaller section as well. */
#define SMALLEST_SECTION (4 * FB_MIB)
/* A request costs as much as this many more bytes do. */
#define REQUEST_WORTH (32 * FB_KIB)
#define MAX_ROUNDS 32

/* Gathers ranges that lie close together, in rising order, into one request. */
struct request {
	int fd;
	uint64_t start;
	uint64_t end;
};

static void send_request(struct request *request)
{
	if (request->end)
		fb_os_prefetch(request->fd, request->start, request->end - request->start);
	request->end = 0;
}

static void ask_for(struct request *request, uint64_t offset, uint64_t size)
{
	if (offset > request->end + REQUEST_WORTH)
		send_request(request);
	if (!request->end)
		request->start = offset;
	request->end = fb_max(request->end, offset + size);
}

/* Asks for the header at the start of rest. If little is left, asks for that and empties rest. */
static void ask_for_header(struct request *request, struct fb_range *rest)
{
	if (rest->size > REQUEST_WORTH) {
		ask_for(request, rest->offset, FB_SMALLEST_WINDOW);
	} else if (rest->size) {
		ask_for(request, rest->offset, rest->size + FB_LARGEST_WINDOW);
		rest->size = 0;
	}
}

static void step_over_header(const struct fb_source *source, struct fb_range *rest)
{
	uint8_t bytes[FB_CONTAINER_HEADER_SIZE + FB_ENTRY_HEADER_SIZE];
	uint64_t step = 0;

	if (!fb_source_read(source, rest->offset, bytes, sizeof(bytes), NULL)) {
		size_t skipped =
			fb_is_container(bytes, sizeof(bytes)) ? FB_CONTAINER_HEADER_SIZE : 0;

		step = fb_entry_size(bytes + skipped, rest->size - skipped);
		step += step ? skipped : 0;
	}
	*rest = (struct fb_range){ rest->offset + step, step ? rest->size - step : 0 };
}

static int compare_ranges(const void *left, const void *right)
{
	return fb_compare(((const struct fb_range *)left)->offset,
			  ((const struct fb_range *)right)->offset);
}

static void fetch_in_rounds(const struct fb_source *source, struct fb_range *rests, size_t count,
			    uint64_t end)
{
	struct request request = { .fd = source->fd };

	qsort(rests, count, sizeof(*rests), compare_ranges);
	for (size_t i = 0; i < count; i++)
		rests[i].size = (i + 1 < count ? rests[i + 1].offset : end) - rests[i].offset;
	for (int round = 0; round < MAX_ROUNDS; round++) {
		for (size_t i = 0; i < count; i++) {
			if (round && rests[i].size)
				step_over_header(source, &rests[i]);
			ask_for_header(&request, &rests[i]);
		}
		send_request(&request);
	}
}

/* Where in the source the container of a wrapper lies, or 0 if that is not within units. */
static uint64_t container_of(const struct fb_object *object, const struct fb_section *wrappers,
			     size_t index, const struct fb_section *units)
{
	size_t word = object->bits / 8;
	const uint8_t *pointer;
	uint64_t within;

	if (fb_read(object->reader, wrappers->offset + index * (8 + 2 * word) + 8, word, &pointer,
		    NULL))
		return 0;
	within = fb_load(pointer, word, object->big_endian) - units->address;
	return within < units->size ? units->offset + within : 0;
}

fb_status fb_prefetch_headers(struct fb_scan *scan, const struct fb_object *object,
			      const struct fb_section *units)
{
	const struct fb_source *source = object->reader->source;
	const struct fb_section *wrappers = fb_find_section(object, FB_SECTION_WRAPPERS);
	struct fb_range *rests;
	size_t count = 1;
	uint64_t middle;
	size_t total;

	if (source->memory || object->unlinked || !wrappers || units->size < SMALLEST_SECTION)
		return FATBIN_OK;
	total = (size_t)fb_min(wrappers->size / (8 + object->bits / 4), FB_MAX_CONTAINERS);
	middle = total ? container_of(object, wrappers, total / 2, units) : 0;
	if (!middle || fb_os_is_in_memory(source->fd, middle))
		return FATBIN_OK;
	FB_TRY(fb_count_stepped(scan, total * FB_ENTRY_HEADER_SIZE));
	rests = calloc(total + 1, sizeof(*rests));
	if (!rests)
		return fb_no_memory(scan->error);
	rests[0].offset = units->offset;
	fb_os_prefetch(source->fd, wrappers->offset, fb_min(wrappers->size, FB_MIB));
	for (size_t i = 0; i < total; i++) {
		rests[count].offset = container_of(object, wrappers, i, units);
		count += rests[count].offset != 0;
	}
	fetch_in_rounds(source, rests, count, units->offset + units->size);
	free(rests);
	return FATBIN_OK;
}
