#include "forge.h"

#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define PUT_FIELD(blob, at, type, field, value)                                                    \
	put_number(blob, (at) + offsetof(type, field), value, sizeof(((type *)0)->field))

static uint8_t *grow(struct blob *blob, size_t more)
{
	if (!blob->data || blob->size + more > blob->capacity) {
		blob->capacity = 2 * blob->size + more + 1;
		blob->data = realloc(blob->data, blob->capacity);
		REQUIRE(blob->data);
	}
	blob->size += more;
	return blob->data + blob->size - more;
}

void append(struct blob *blob, const void *data, size_t size)
{
	if (size)
		memcpy(grow(blob, size), data, size);
}

void append_filler(struct blob *blob, int byte, size_t count)
{
	memset(grow(blob, count), byte, count);
}

void put_number(struct blob *blob, size_t at, uint64_t value, size_t width)
{
	append_filler(blob, 0, at + width > blob->size ? at + width - blob->size : 0);
	for (size_t i = 0; i < width; i++)
		blob->data[at + i] = (uint8_t)(value >> 8 * i);
}

void append_blob(struct blob *blob, struct blob more, size_t times)
{
	for (size_t i = 0; i < times; i++)
		append(blob, more.data, more.size);
	blob->hole = more.hole;
	free(more.data);
}

struct blob text_blob(const char *text)
{
	struct blob blob = { 0 };

	append(&blob, text, strlen(text));
	return blob;
}

struct blob file_blob(const char *path)
{
	struct blob blob = { 0 };

	blob.data = load_file(path, &blob.size);
	blob.capacity = blob.size;
	return blob;
}

const char *save(const char *name, struct blob blob)
{
	const char *path = save_bytes(name, blob.data, blob.size);

	REQUIRE(truncate(path, (off_t)(blob.size + blob.hole)) == 0);
	free(blob.data);
	return path;
}

struct blob forge_entry(unsigned kind, unsigned cc, struct blob payload, uint64_t flags,
			uint64_t unpacked_size)
{
	size_t padding = -payload.size % 8;
	struct blob entry = { 0 };

	put_number(&entry, 0x00, 0x01010000 | kind, 4);
	put_number(&entry, 0x04, ENTRY_HEADER, 4);
	put_number(&entry, 0x08, payload.size + padding, 8);
	put_number(&entry, 0x10, flags & (PACKED_LZ4 | PACKED_ZSTD) ? payload.size : 0, 4);
	put_number(&entry, 0x18, kind == KIND_PTX ? 0x70000 : 0x10007, 4);
	put_number(&entry, 0x1c, cc, 4);
	put_number(&entry, 0x28, flags | 0x11, 8);
	put_number(&entry, 0x38, unpacked_size, 8);
	append_blob(&entry, payload, 1);
	append_filler(&entry, 0, padding);
	return entry;
}

struct blob forge_packed_entry(unsigned kind, unsigned cc, struct blob payload, uint64_t flags)
{
	struct blob packed = { 0 };
	uLongf room = 2 * payload.size + 1024;

	grow(&packed, room);
	if (flags == PACKED_ZSTD)
		room = ZSTD_compress(packed.data, room, payload.data, payload.size, 1);
	else if (flags == PACKED_LZ4)
		room = (uLongf)LZ4_compress_default((char *)payload.data, (char *)packed.data,
						    (int)payload.size, (int)room);
	else
		REQUIRE(compress2(packed.data, &room, payload.data, payload.size, 9) == Z_OK);
	REQUIRE(room && room <= packed.size);
	packed.size = room;
	free(payload.data);
	return forge_entry(kind, cc, packed, flags, payload.size);
}

struct blob forge_container(struct blob entries)
{
	struct blob container = { 0 };

	put_number(&container, 0, 0x00100001ba55ed50, 8);
	put_number(&container, 8, entries.size, 8);
	append_blob(&container, entries, 1);
	return container;
}

static struct blob elf_header(uint16_t machine)
{
	struct blob elf = text_blob(ELFMAG "\2\1\1");

	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_type, ET_DYN);
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_machine, machine);
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_version, EV_CURRENT);
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_phentsize, sizeof(Elf64_Phdr));
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_shentsize, sizeof(Elf64_Shdr));
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_shstrndx, SHN_UNDEF);
	return elf;
}

static void place_section(struct blob *elf, size_t index, size_t name, struct section section)
{
	size_t at = sizeof(Elf64_Ehdr) + index * sizeof(Elf64_Shdr);

	append_filler(elf, 0, -elf->size % 8);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_name, name);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_type, section.type ? section.type : SHT_PROGBITS);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_flags, section.flags);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_addr, elf->size);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_offset, elf->size);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_size, section.content.size + section.content.hole);
	PUT_FIELD(elf, at, Elf64_Shdr, sh_link, section.type == SHT_SYMTAB ? index + 1 : 0);
	append_blob(elf, section.content, 1);
}

struct blob forge_elf(uint16_t machine, struct section *sections, size_t count)
{
	struct section names = { .type = SHT_STRTAB };
	struct blob elf = elf_header(machine);
	size_t name = 1;

	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_shoff, sizeof(Elf64_Ehdr));
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_shnum, count + 2);
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_shstrndx, 1);
	append_filler(&elf, 0, (count + 2) * sizeof(Elf64_Shdr));
	append_filler(&names.content, 0, 1);
	for (size_t i = 0; i < count; i++)
		append(&names.content, sections[i].name, strlen(sections[i].name) + 1);
	place_section(&elf, 1, 0, names);
	for (size_t i = 0; i < count; name += strlen(sections[i++].name) + 1)
		place_section(&elf, i + 2, name, sections[i]);
	return elf;
}

struct blob forge_dynamic(uint64_t tag, size_t entries, struct blob string, size_t idle_segments)
{
	size_t load = sizeof(Elf64_Ehdr) + idle_segments * sizeof(Elf64_Phdr);
	size_t dynamic = load + sizeof(Elf64_Phdr);
	size_t table = dynamic + sizeof(Elf64_Phdr);
	size_t strings = table + (entries + 2) * sizeof(Elf64_Dyn);
	struct blob elf = elf_header(EM_X86_64);

	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_phoff, sizeof(Elf64_Ehdr));
	PUT_FIELD(&elf, 0, Elf64_Ehdr, e_phnum, idle_segments + 2);
	PUT_FIELD(&elf, load, Elf64_Phdr, p_type, PT_LOAD);
	PUT_FIELD(&elf, load, Elf64_Phdr, p_offset, strings);
	PUT_FIELD(&elf, load, Elf64_Phdr, p_filesz, string.size);
	PUT_FIELD(&elf, dynamic, Elf64_Phdr, p_type, PT_DYNAMIC);
	PUT_FIELD(&elf, dynamic, Elf64_Phdr, p_offset, table);
	PUT_FIELD(&elf, dynamic, Elf64_Phdr, p_filesz, strings - table);
	for (size_t i = 0; i <= entries; i++)
		PUT_FIELD(&elf, table + i * sizeof(Elf64_Dyn), Elf64_Dyn, d_tag,
			  i ? tag : DT_STRTAB);
	append_filler(&elf, 0, strings - elf.size);
	append_blob(&elf, string, 1);
	append_filler(&elf, 0, 1);
	return elf;
}

struct blob forge_cubin(struct blob name, size_t kernels)
{
	struct section sections[] = { { .name = ".symtab", .type = SHT_SYMTAB },
				      { ".strtab", name, SHT_STRTAB, 0 } };
	struct blob *symbols = &sections[0].content;
	struct blob cubin;

	append_filler(symbols, 0, (kernels + 1) * sizeof(Elf64_Sym));
	for (size_t at = sizeof(Elf64_Sym); at < symbols->size; at += sizeof(Elf64_Sym)) {
		PUT_FIELD(symbols, at, Elf64_Sym, st_info, STT_FUNC);
		PUT_FIELD(symbols, at, Elf64_Sym, st_other, 0x10);
		PUT_FIELD(symbols, at, Elf64_Sym, st_shndx, 1);
	}
	append_filler(&sections[1].content, 0, 1);
	cubin = forge_elf(EM_CUDA, sections, FB_COUNT(sections));
	PUT_FIELD(&cubin, 0, Elf64_Ehdr, e_flags, 80);
	return cubin;
}

struct blob forge_member(const char *name, uint64_t size)
{
	char header[128];

	snprintf(header, sizeof(header), "%-48s%-10llu`\n", name, (unsigned long long)size);
	return text_blob(header);
}
