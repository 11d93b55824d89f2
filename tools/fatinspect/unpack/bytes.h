/* Fields and signs in bytes that have been read. */
#ifndef FATINSPECT_UNPACK_BYTES_H
#define FATINSPECT_UNPACK_BYTES_H

#include "common/util.h"

/* The two arguments for a literal that may hold zeros. */
#define MAGIC(literal) (literal), (sizeof(literal) - 1)

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint32_t le16(const uint8_t *at)
{
	return (uint32_t)at[0] | (uint32_t)at[1] << 8;
}

static inline uint32_t le32(const uint8_t *at)
{
	return le16(at) | le16(at + 2) << 16;
}

static inline uint64_t le64(const uint8_t *at)
{
	return le32(at) | (uint64_t)le32(at + 4) << 32;
}

static inline uint32_t be32(const uint8_t *at)
{
	return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline bool has_magic(const uint8_t *bytes, size_t size, size_t offset, const char *magic,
			     size_t length)
{
	return offset < size && length <= size - offset && bytes[offset] == (uint8_t)*magic &&
	       memcmp(bytes + offset, magic, length) == 0;
}

/* The first place of magic, or NULL. */
static inline const uint8_t *find_magic(const uint8_t *bytes, size_t size, const char *magic,
					size_t length)
{
	const uint8_t *end = bytes + size;

	for (const uint8_t *at = bytes; (at = memchr(at, *magic, (size_t)(end - at))); at++)
		if (has_magic(at, (size_t)(end - at), 0, magic, length))
			return at;
	return NULL;
}

static inline bool is_zeros(const uint8_t *bytes, size_t size)
{
	return size && !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

#endif
