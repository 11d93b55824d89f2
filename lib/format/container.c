/* Fat binary containers and the headers of their entries. docs/format.md has the layout. */
#include "format/scan.h"

#define CONTAINER_HEADER_SIZE 16
#define ENTRY_HEADER_SIZE 64
#define LARGEST_PADDING_STEP (64 * FB_KIB)

enum entry_field {
	ENTRY_KIND = 0x00,
	ENTRY_OWN_SIZE = 0x04,
	ENTRY_PADDED_SIZE = 0x08,
	ENTRY_COMPRESSED_SIZE = 0x10,
	ENTRY_MINOR = 0x18,
	ENTRY_MAJOR = 0x1a,
	ENTRY_CC = 0x1c,
	ENTRY_FLAGS = 0x28,
	ENTRY_UNPACKED_SIZE = 0x38,
};

enum entry_flag {
	FLAG_64_BIT = 0x1,
	FLAG_ZLIB = 0x1000,
	FLAG_LZ4 = 0x2000,
	FLAG_ZSTD = 0x8000,
	FLAG_SCRAMBLED = 0x10000,
	FLAG_SUFFIX_A = 0x100000,
	FLAG_SUFFIX_F = 0x200000,
};

/* The magic, version 1 and header size 16. The magic alone also occurs as an operand in code. */
static const struct fb_pattern signature = { "\x50\xed\x55\xba\x01\x00\x10\x00", 8, 3 };

bool fb_is_container(const uint8_t *start, size_t size)
{
	return size >= 4 && memcmp(start, signature.bytes, 4) == 0;
}

static enum fatbin_compression compression_of(uint64_t flags)
{
	return flags & FLAG_ZSTD   ? FATBIN_COMPRESSION_ZSTD
	       : flags & FLAG_LZ4  ? FATBIN_COMPRESSION_LZ4
	       : flags & FLAG_ZLIB ? FATBIN_COMPRESSION_ZLIB
				   : FATBIN_COMPRESSION_NONE;
}

/* Decodes all but the target. False if the entry does not fit in room bytes. */
static bool decode_entry(const uint8_t *header, uint64_t offset, uint64_t room,
			 struct fb_image *image)
{
	uint32_t header_size = fb_le32(header + ENTRY_OWN_SIZE);
	uint64_t padded = fb_le64(header + ENTRY_PADDED_SIZE);
	uint32_t compressed = fb_le32(header + ENTRY_COMPRESSED_SIZE);
	uint64_t flags = fb_le64(header + ENTRY_FLAGS);
	uint16_t minor = fb_le16(header + ENTRY_MINOR);
	struct fatbin_image *api = &image->api;

	if (header_size < ENTRY_HEADER_SIZE || !fb_within(header_size, padded, room) ||
	    compressed > padded)
		return false;
	api->stored_size = header_size + padded;
	api->compression = compression_of(flags);
	api->opaque = (flags & FLAG_SCRAMBLED) != 0;
	image->payload_offset = offset + header_size;
	/* zlib entries do not state their compressed size. */
	image->payload_size = api->compression && compressed ? compressed : padded;
	api->size = api->compression && !api->opaque ? fb_le64(header + ENTRY_UNPACKED_SIZE)
						     : image->payload_size;
	image->narrow = !(flags & FLAG_64_BIT);
	if (fb_le16(header + ENTRY_KIND) == FB_KIND_PTX)
		image->api.ptx_isa = 10U * fb_le16(header + ENTRY_MAJOR) + minor;
	else if (fb_le16(header + ENTRY_KIND) == FB_KIND_SASS)
		image->abi = (uint8_t)minor;
	return true;
}

static fb_status add_image(struct fb_scan *scan, const uint8_t *header, struct fb_image *image)
{
	fatbin_file *file = scan->file;
	uint64_t allowance = FB_MAX_PAYLOAD + FB_MAX_UNPACK_RATIO * scan->stored_bytes;
	uint64_t flags = fb_le64(header + ENTRY_FLAGS);
	const char *suffix = flags & FLAG_SUFFIX_A ? "a" : flags & FLAG_SUFFIX_F ? "f" : "";
	struct fb_image *slot;

	if (file->images.count == FB_MAX_IMAGES)
		return fb_too_many(scan->error, FB_MAX_IMAGES, "images");
	if (image->api.size > FB_MAX_PAYLOAD)
		return fb_too_many(scan->error, FB_MAX_PAYLOAD, "bytes in one unpacked image");
	scan->unpacked_bytes += image->api.size;
	if (scan->unpacked_bytes > allowance)
		return fb_too_many(scan->error, allowance, "unpacked bytes for a file of its size");
	FB_TRY(fb_targets_add(&file->all_targets, fb_le16(header + ENTRY_KIND),
			      fb_le32(header + ENTRY_CC), *suffix, &image->api.target,
			      scan->error));
	slot = fb_array_push(&file->images, sizeof(*slot));
	if (!slot)
		return fb_no_memory(scan->error);
	memcpy(slot, image, sizeof(*slot));
	return FATBIN_OK;
}

/* Steps through entries, which must fill the container exactly, and adds them if keep is set. */
static fb_status walk_entries(struct fb_scan *scan, struct fb_reader *reader,
			      struct fatbin_container *container, bool keep)
{
	uint64_t end = container->offset + container->size;

	container->image_count = 0;
	for (uint64_t at = container->offset + CONTAINER_HEADER_SIZE; at < end;) {
		struct fb_image image = { 0 };
		const uint8_t *header = NULL;

		if (container->image_count++ == FB_MAX_IMAGES_PER_CONTAINER)
			return fb_too_many(scan->error, FB_MAX_IMAGES_PER_CONTAINER,
					   "images in a container");
		if (end - at >= ENTRY_HEADER_SIZE)
			FB_TRY(fb_read(reader, at, ENTRY_HEADER_SIZE, &header, scan->error));
		if (!header || !decode_entry(header, at, end - at, &image))
			return fb_damaged(scan->error, at,
					  "corrupt: the image at offset %llu does not fit its "
					  "container",
					  (unsigned long long)at);
		if (keep)
			FB_TRY(add_image(scan, header, &image));
		at += image.api.stored_size;
	}
	return FATBIN_OK;
}

static fb_status read_header(struct fb_scan *scan, struct fb_reader *reader, uint64_t end,
			     struct fatbin_container *container)
{
	unsigned long long at = container->offset;
	const uint8_t *header = NULL;

	if (end - at >= CONTAINER_HEADER_SIZE)
		FB_TRY(fb_read(reader, at, CONTAINER_HEADER_SIZE, &header, scan->error));
	if (header && memcmp(header, signature.bytes, signature.length) != 0)
		return fb_damaged(scan->error, at,
				  "corrupt, or of an unknown format: no fat binary header at "
				  "offset %llu",
				  at);
	if (!header || fb_le64(header + 8) > end - at - CONTAINER_HEADER_SIZE)
		return fb_damaged(scan->error, at,
				  "truncated or corrupt: the container at offset %llu is cut short",
				  at);
	container->size = CONTAINER_HEADER_SIZE + fb_le64(header + 8);
	return FATBIN_OK;
}

/* container is reused along a section, so that the section's name is kept only once. */
static fb_status add_container(struct fb_scan *scan, struct fb_object *object,
			       const struct fb_section *section, struct fatbin_container *container)
{
	fatbin_file *file = scan->file;
	size_t first_image = file->images.count;
	struct fb_container *slot;

	if (file->containers.count == FB_MAX_CONTAINERS)
		return fb_too_many(scan->error, FB_MAX_CONTAINERS, "containers");
	if (!container->section)
		FB_TRY(fb_keep_name(scan, section->name, true, &container->section));
	FB_TRY(walk_entries(scan, object->reader, container, true));
	slot = fb_array_push(&file->containers, sizeof(*slot));
	if (!slot)
		return fb_no_memory(scan->error);
	slot->api = *container;
	slot->api.member = object->member;
	slot->path = object->path;
	slot->first_image = first_image;
	return FATBIN_OK;
}

/* Linkers leave zeros between containers: a few for alignment, thousands when incremental. */
static fb_status skip_zeros(struct fb_scan *scan, struct fb_reader *reader, uint64_t *at,
			    uint64_t end)
{
	uint64_t step = CONTAINER_HEADER_SIZE + ENTRY_HEADER_SIZE;

	for (; *at < end; step = fb_min(2 * step, LARGEST_PADDING_STEP)) {
		size_t size = (size_t)fb_min(end - *at, step);
		const uint8_t *bytes;
		size_t zeros = 0;

		FB_TRY(fb_read(reader, *at, size, &bytes, scan->error));
		while (zeros < size && !bytes[zeros])
			zeros++;
		FB_TRY(fb_count_stepped(scan, zeros));
		*at += zeros;
		if (zeros < size)
			break;
	}
	return FATBIN_OK;
}

fb_status fb_walk_containers(struct fb_scan *scan, struct fb_object *object,
			     const struct fb_section *section, enum fatbin_role role)
{
	struct fatbin_container container = { .offset = section->offset, .role = role };
	uint64_t end = section->offset + section->size;

	for (;; container.offset += container.size) {
		FB_TRY(skip_zeros(scan, object->reader, &container.offset, end));
		if (container.offset == end)
			return FATBIN_OK;
		FB_TRY(read_header(scan, object->reader, end, &container));
		FB_TRY(add_container(scan, object, section, &container));
	}
}

/* Among data, bytes that only start like a container are no damage. */
static fb_status is_whole(struct fb_scan *scan, struct fb_reader *reader, uint64_t end,
			  struct fatbin_container *container, bool *whole)
{
	struct fatbin_error *error = scan->error;
	struct fatbin_error attempt;
	fb_status status;

	container->image_count = 0;
	scan->error = &attempt;
	status = read_header(scan, reader, end, container);
	if (!status)
		status = walk_entries(scan, reader, container, false);
	scan->error = error;
	*whole = !status && container->image_count;
	if (status && status != FATBIN_ERROR_DAMAGED)
		return fb_fail(error, status, "%s", attempt.text);
	if (!*whole)
		scan->rejected_entries += container->image_count + 1;
	if (scan->rejected_entries > FB_MAX_IMAGES)
		return fb_too_many(error, FB_MAX_IMAGES, "false container headers");
	return FATBIN_OK;
}

fb_status fb_sweep_containers(struct fb_scan *scan, struct fb_object *object,
			      const struct fb_section *section, enum fatbin_role role)
{
	struct fatbin_container container = { .offset = section->offset, .role = role };
	uint64_t end = section->offset + section->size;
	bool whole = false;

	FB_TRY(fb_count_searched(scan, section->size));
	for (;; container.offset += whole ? container.size : 1) {
		if (role == FATBIN_ROLE_DATA && scan->sample_size &&
		    scan->file->containers.count >= scan->sample_size) {
			scan->file->sampled = true;
			return FATBIN_OK;
		}
		FB_TRY(fb_search(object->reader, &signature, &container.offset, end, scan->error));
		if (container.offset == end)
			return FATBIN_OK;
		FB_TRY(is_whole(scan, object->reader, end, &container, &whole));
		if (whole)
			FB_TRY(add_container(scan, object, section, &container));
	}
}
