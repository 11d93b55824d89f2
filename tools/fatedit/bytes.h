/* Little-endian fields, and ranges of open files. After a failure, errno says why. */
#ifndef FATEDIT_BYTES_H
#define FATEDIT_BYTES_H

#include "common/util.h"

#define CHUNK_SIZE (256 * KIB)

struct extent {
	int fd;
	uint64_t offset;
	uint64_t size;
};

static inline uint32_t load32(const uint8_t *bytes)
{
	return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
	       (uint32_t)bytes[3] << 24;
}

static inline uint64_t load64(const uint8_t *bytes)
{
	return load32(bytes) | (uint64_t)load32(bytes + 4) << 32;
}

static inline void store(uint8_t *bytes, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++)
		bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

/* Whether size bytes at offset lie within the first room bytes. */
static inline bool fits(uint64_t offset, uint64_t size, uint64_t room)
{
	return offset <= room && size <= room - offset;
}

static inline bool overlap(uint64_t start, uint64_t size, uint64_t other, uint64_t other_size)
{
	return size && other_size && (other - start < size || start - other < other_size);
}

bool read_at(int fd, uint64_t offset, void *buffer, size_t size);
bool write_at(int fd, uint64_t offset, const void *data, size_t size);
bool copy_extent(struct extent from, int fd, uint64_t offset);

/* False also if either cannot be read. */
bool same_bytes(struct extent one, struct extent other);

/* A file of at most so many bytes, with a NUL after it, or NULL. The caller frees it. */
char *read_file(const char *path, uint64_t most, size_t *size);

#endif
