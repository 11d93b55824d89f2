#include "format/symbols.h"

#include <elf.h>
#include <stdlib.h>

#include "catalog/catalog.h"

#define IMPORT_PREFIX 24
#define EXPORT_PREFIX 256
#define BATCH 256

struct symbol {
	uint32_t name;
	bool defined;
	bool is_global_function;
};

/* Where the symbols with a GNU hash start, and where their hashes are. All are defined. */
struct hashed {
	uint64_t first;
	struct fb_range chain;
};

static size_t symbol_size(const struct fb_object *object)
{
	return object->bits == 64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static struct symbol decode_symbol(const struct fb_object *object, const uint8_t *entry)
{
	const uint8_t *info = entry + (object->bits == 64 ? offsetof(Elf64_Sym, st_info)
							  : offsetof(Elf32_Sym, st_info));

	return (struct symbol){ (uint32_t)fb_load(entry, 4, object->big_endian),
				fb_le16(info + 2) != SHN_UNDEF,
				*info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) };
}

/* Without a usable table, first is the number of symbols. */
static fb_status find_hashed(struct fb_scan *scan, const struct fb_object *object,
			     struct hashed *hashed)
{
	struct fb_range table = object->tables.hashes;
	uint64_t count = object->tables.symbols.size / symbol_size(object);
	const uint8_t *header;
	uint64_t first;
	uint64_t chain;

	*hashed = (struct hashed){ .first = count };
	if (table.size < 16)
		return FATBIN_OK;
	FB_TRY(fb_read(object->reader, table.offset, 16, &header, scan->error));
	first = fb_load(header + 4, 4, object->big_endian);
	chain = 16 + fb_load(header + 8, 4, object->big_endian) * (object->bits / 8) +
		fb_load(header, 4, object->big_endian) * 4;
	if (first < count && fb_within(chain, 4 * (count - first), table.size))
		*hashed = (struct hashed){ first, { table.offset + chain, 4 * (count - first) } };
	return FATBIN_OK;
}

/* Copies at most size - 1 bytes of the name at an offset in a range. */
static fb_status read_prefix(struct fb_scan *scan, const struct fb_object *object,
			     struct fb_range names, uint64_t offset, char *name, size_t size)
{
	size_t length = offset < names.size ? (size_t)fb_min(names.size - offset, size - 1) : 0;
	const uint8_t *bytes;

	name[length] = '\0';
	if (!length)
		return FATBIN_OK;
	FB_TRY(fb_count_stepped(scan, EXPORT_PREFIX));
	FB_TRY(fb_read(object->reader, names.offset + offset, length, &bytes, scan->error));
	memcpy(name, bytes, length);
	return FATBIN_OK;
}

/* Sets a bit for each offset among the names at which that of an undefined symbol starts. */
static fb_status mark_undefined(struct fb_scan *scan, const struct fb_object *object,
				uint64_t *starts)
{
	size_t size = symbol_size(object);
	struct hashed hashed;

	FB_TRY(find_hashed(scan, object, &hashed));
	FB_TRY(fb_count_stepped(scan, hashed.first * size));
	for (uint64_t i = 1; i < hashed.first; i++) {
		const uint8_t *entry;
		struct symbol symbol;

		FB_TRY(fb_read(object->reader, object->tables.symbols.offset + i * size, size,
			       &entry, scan->error));
		symbol = decode_symbol(object, entry);
		if (!symbol.defined && symbol.name < object->tables.names.size)
			starts[symbol.name / 64] |= (uint64_t)1 << symbol.name % 64;
	}
	return FATBIN_OK;
}

/* In the order of the file, many names share a read. */
static fb_status read_marked(struct fb_scan *scan, const struct fb_object *object,
			     const uint64_t *starts, size_t words)
{
	char name[IMPORT_PREFIX];

	for (size_t i = 0; i < words; i++) {
		uint64_t offset = (uint64_t)i * 64;

		for (uint64_t bits = starts[i]; bits; bits >>= 1, offset++) {
			for (; !(bits & 0xff); bits >>= 8)
				offset += 8;
			if (!(bits & 1))
				continue;
			FB_TRY(read_prefix(scan, object, object->tables.names, offset, name,
					   sizeof(name)));
			scan->signs |= fb_signs_of(name);
			/* Another library may load this one's code for it. */
			scan->uses_cuda = scan->uses_cuda || fb_mentions_cuda(name);
		}
	}
	return FATBIN_OK;
}

fb_status fb_read_imported_symbols(struct fb_scan *scan, const struct fb_object *object)
{
	uint64_t words = object->tables.names.size / 64 + 1;
	uint64_t *starts;
	fb_status status;

	FB_TRY(fb_count_stepped(scan, words * sizeof(*starts)));
	starts = calloc((size_t)words, sizeof(*starts));
	if (!starts)
		return fb_no_memory(scan->error);
	status = mark_undefined(scan, object, starts);
	if (!status)
		status = read_marked(scan, object, starts, (size_t)words);
	free(starts);
	return status;
}

uint32_t fb_export_hash(const char *name)
{
	uint32_t hash = 5381;

	for (; *name; name++)
		hash = hash * 33 + (uint8_t)*name;
	return hash & ~1U;
}

/* hash is NULL if the file does not store it. */
static fb_status offer(struct fb_scan *scan, const struct fb_object *object, struct fb_range names,
		       uint64_t offset, const uint32_t *hash,
		       const struct fb_export_visitor *visitor)
{
	char name[EXPORT_PREFIX];

	FB_TRY(read_prefix(scan, object, names, offset, name, sizeof(name)));
	visitor->take(hash ? *hash : fb_export_hash(name), name, visitor->context);
	return FATBIN_OK;
}

static fb_status offer_symbol(struct fb_scan *scan, const struct fb_object *object,
			      const uint8_t *entry, const uint32_t *hash,
			      const struct fb_export_visitor *visitor)
{
	struct symbol symbol = decode_symbol(object, entry);

	if (!symbol.defined || !symbol.is_global_function ||
	    (hash && !visitor->wants(*hash, visitor->context)))
		return FATBIN_OK;
	return offer(scan, object, object->tables.names, symbol.name, hash, visitor);
}

static fb_status visit_elf_exports(struct fb_scan *scan, const struct fb_object *object,
				   const struct fb_export_visitor *visitor)
{
	const struct fb_source *source = object->reader->source;
	struct fb_range table = object->tables.symbols;
	size_t size = symbol_size(object);
	uint8_t entries[BATCH * sizeof(Elf64_Sym)];
	uint8_t hashes[BATCH * 4];
	struct hashed hashed;
	bool stored;

	FB_TRY(find_hashed(scan, object, &hashed));
	FB_TRY(fb_count_stepped(scan, table.size));
	stored = hashed.chain.size != 0;
	for (uint64_t at = stored ? hashed.first : 0; at < table.size / size; at += BATCH) {
		size_t count = (size_t)fb_min(table.size / size - at, BATCH);

		FB_TRY(fb_source_read(source, table.offset + at * size, entries, count * size,
				      scan->error));
		if (stored)
			FB_TRY(fb_source_read(source, hashed.chain.offset + 4 * (at - hashed.first),
					      hashes, 4 * count, scan->error));
		for (size_t i = 0; i < count; i++) {
			uint32_t hash =
				stored ? (uint32_t)fb_load(hashes + 4 * i, 4, object->big_endian) &
						 ~1U
				       : 0;

			FB_TRY(offer_symbol(scan, object, entries + i * size, stored ? &hash : NULL,
					    visitor));
		}
	}
	return FATBIN_OK;
}

static fb_status visit_pe_exports(struct fb_scan *scan, const struct fb_object *object,
				  const struct fb_export_visitor *visitor)
{
	struct fb_range table = object->tables.symbols;
	uint8_t addresses[BATCH * 4];

	FB_TRY(fb_count_stepped(scan, table.size));
	for (uint64_t at = 0; at < table.size / 4; at += BATCH) {
		size_t count = (size_t)fb_min(table.size / 4 - at, BATCH);
		struct fb_range name;

		FB_TRY(fb_source_read(object->reader->source, table.offset + 4 * at, addresses,
				      4 * count, scan->error));
		for (size_t i = 0; i < count; i++)
			if (fb_locate_in_pe(object, fb_le32(addresses + 4 * i), &name))
				FB_TRY(offer(scan, object, name, 0, NULL, visitor));
	}
	return FATBIN_OK;
}

fb_status fb_visit_exports(struct fb_scan *scan, const struct fb_object *object,
			   const struct fb_export_visitor *visitor)
{
	return (scan->windows ? visit_pe_exports : visit_elf_exports)(scan, object, visitor);
}
