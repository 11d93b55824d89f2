#include "add/entry.h"

#include <libelf.h>

#include "containers.h"

#define ENTRY_HEADER_SIZE 64
#define DESCRIPTOR_SIZE 8
/* Every nvcc puts a NUL before the attributes, at which the descriptor points all the same. */
#define ATTRIBUTES_OFFSET (ENTRY_HEADER_SIZE + DESCRIPTOR_SIZE + 1)
#define LARGEST_HEADER (64 * KIB)
#define KIND_CUBIN 2
#define ENTRY_VERSION 0x101
#define FIRST_CC_WITH_ATTRIBUTES 100
#define CUBIN_FLAG_FINALIZABLE 2

enum entry_field {
	ENTRY_KIND = 0x00,
	ENTRY_OWN_VERSION = 0x02,
	ENTRY_OWN_SIZE = 0x04,
	ENTRY_PADDED_SIZE = 0x08,
	ENTRY_DESCRIPTOR = 0x14,
	ENTRY_MINOR = 0x18,
	ENTRY_MAJOR = 0x1a,
	ENTRY_CC = 0x1c,
	ENTRY_FLAGS = 0x28,
};

enum entry_flag {
	FLAGS_OF_THE_BUILD = 0x7f, /* word size, debug build, producer and host system */
	FLAG_SUFFIX_A = 0x100000,
	FLAG_SUFFIX_F = 0x200000,
	FLAG_FINALIZABLE = 0x1000000,
};

/* Options come from the file, so only these reach ptxas: none of them names a file or a target. */
static const char valued_options[] =
	" O opt-level Ofc Ofast-compile allow-expensive-optimizations def-load-cache dlcm"
	" def-store-cache dscm force-load-cache flcm force-store-cache fscm fmad maxrregcount"
	" maxntid minnctapersm register-usage-level regUsageLevel position-independent-code pic"
	" device-function-maxrregcount func-maxrregcount device-stack-protector split-compile ";
static const char plain_options[] =
	" O0 O1 O2 O3 O4 g device-debug lineinfo generate-line-info dont-merge-basicblocks"
	" no-bb-merge return-at-end ret-end disable-optimizer-constants disable-optimizer-consts"
	" optimize-float-atomics opt-fp-atomics override-directive-values sp-bounds-check"
	" legacy-bar-warp-wide-behavior make-errors-visible-at-exit suppress-debug-info ";
static const char diagnostic_options[] = " v verbose w disable-warnings Werror ";

static bool is_listed(const char *option, const char *names)
{
	const char *name = option + strspn(option, "-");
	char *word = text_of(" %.*s ", (int)strcspn(name, "="), name);
	bool listed = name != option && strstr(names, word);

	free(word);
	return listed;
}

static bool only_changes_messages(const char *option)
{
	const char *name = option + strspn(option, "-");

	return is_listed(option, diagnostic_options) ||
	       (name != option && (starts_with(name, "warn") || starts_with(name, "suppress-")));
}

static bool take_options(const char *text, struct list *options)
{
	struct list words = { 0 };
	bool value_follows = false;
	bool known = true;

	split(text, " \t\r\n", &words);
	for (size_t i = 0; known && i < words.count; i++) {
		const char *word = words.items[i];
		bool valued = is_listed(word, valued_options);

		if (!*word)
			continue;
		if (value_follows ? *word != '-' : valued || is_listed(word, plain_options))
			list_add(options, copy_of(word));
		else
			known = !value_follows && only_changes_messages(word);
		value_follows = valued && !strchr(word, '=');
	}
	list_clear(&words, free);
	return known && !value_follows;
}

/* The descriptor is the offset and the length of the options. */
static bool take_descriptor(const uint8_t *header, size_t size, struct list *options)
{
	uint32_t at = load32(header + ENTRY_DESCRIPTOR);
	char *text;
	bool known;

	if (!at)
		return true;
	if (!fits(at, DESCRIPTOR_SIZE, size) ||
	    !fits(load32(header + at), load32(header + at + 4), size))
		return false;
	text = text_of("%.*s", (int)load32(header + at + 4),
		       (const char *)header + load32(header + at));
	known = take_options(text, options);
	free(text);
	return known;
}

bool read_ptx_settings(struct extent entry, struct ptx_settings *settings)
{
	size_t size = (size_t)smaller(entry.size, LARGEST_HEADER);
	uint8_t *header = zeroed(size + ENTRY_HEADER_SIZE, 1);
	bool known = read_at(entry.fd, entry.offset, header, size) &&
		     take_descriptor(header, (size_t)smaller(size, load32(header + ENTRY_OWN_SIZE)),
				     &settings->options);

	settings->flags = load64(header + ENTRY_FLAGS) & FLAGS_OF_THE_BUILD;
	free(header);
	return known;
}

/* What the cubin needs of a GPU, which its entry repeats. */
static const Elf_Data *find_attributes(Elf *elf)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
		const Elf_Data *data;

		if (name && strcmp(name, ".nv.compat") == 0 && (data = elf_rawdata(section, NULL)))
			return data->d_buf && data->d_size < LARGEST_HEADER ? data : NULL;
	}
	return NULL;
}

static uint64_t flags_for(const struct fatbin_target *target, const Elf64_Ehdr *cubin)
{
	uint64_t flags = target->suffix == 'a' ? FLAG_SUFFIX_A : target->suffix ? FLAG_SUFFIX_F : 0;

	if (target->cc >= FIRST_CC_WITH_ATTRIBUTES && cubin->e_flags & CUBIN_FLAG_FINALIZABLE)
		flags |= FLAG_FINALIZABLE;
	return flags;
}

uint8_t *wrap_cubin(char *cubin, size_t cubin_size, const struct fatbin_target *target,
		    uint64_t inherited_flags, size_t *size)
{
	Elf *elf = elf_memory(cubin, cubin_size);
	const Elf64_Ehdr *file = elf64_getehdr(elf);
	const Elf_Data *attributes =
		file && target->cc >= FIRST_CC_WITH_ATTRIBUTES ? find_attributes(elf) : NULL;
	size_t header_size = ENTRY_HEADER_SIZE;
	size_t padded = (size_t)round_up(cubin_size, CONTAINER_ALIGNMENT);
	uint8_t *container;
	uint8_t *entry;

	if (!file || file->e_machine != EM_CUDA) {
		elf_end(elf);
		return NULL;
	}
	if (attributes)
		header_size = round_up(ATTRIBUTES_OFFSET + attributes->d_size, CONTAINER_ALIGNMENT);
	*size = CONTAINER_HEADER_SIZE + header_size + padded;
	container = zeroed(*size, 1);
	make_container_header(container, header_size + padded);
	entry = container + CONTAINER_HEADER_SIZE;
	store(entry + ENTRY_KIND, 2, KIND_CUBIN);
	store(entry + ENTRY_OWN_VERSION, 2, ENTRY_VERSION);
	store(entry + ENTRY_OWN_SIZE, 4, header_size);
	store(entry + ENTRY_PADDED_SIZE, 8, padded);
	store(entry + ENTRY_MINOR, 2, file->e_ident[EI_ABIVERSION]);
	store(entry + ENTRY_MAJOR, 2, 1);
	store(entry + ENTRY_CC, 4, target->cc);
	store(entry + ENTRY_FLAGS, 8, inherited_flags | flags_for(target, file));
	if (attributes) {
		store(entry + ENTRY_DESCRIPTOR, 4, ENTRY_HEADER_SIZE);
		store(entry + ENTRY_HEADER_SIZE, 4, ENTRY_HEADER_SIZE + DESCRIPTOR_SIZE);
		store(entry + ENTRY_HEADER_SIZE + 4, 4, attributes->d_size);
		memcpy(entry + ATTRIBUTES_OFFSET, attributes->d_buf, attributes->d_size);
	}
	memcpy(entry + header_size, cubin, cubin_size);
	elf_end(elf);
	return container;
}
