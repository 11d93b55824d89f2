/* Each limit is refused by name, in little time and memory; what is just within it is read. */
#include <stdio.h>
#include <stdlib.h>

#include "forge.h"

static const struct blob nothing;

static struct blob repeated(int byte, uint64_t count)
{
	struct blob blob = { 0 };

	append_filler(&blob, byte, (size_t)count);
	return blob;
}

static struct blob one_section(const char *name, struct blob content)
{
	return forge_elf(EM_X86_64, &(struct section){ .name = name, .content = content }, 1);
}

static struct blob elf_sections(uint64_t count)
{
	struct blob elf = forge_elf(EM_X86_64, NULL, 0);

	put_number(&elf, offsetof(Elf64_Ehdr, e_shnum), 0, 2);
	put_number(&elf, sizeof(Elf64_Ehdr) + offsetof(Elf64_Shdr, sh_size), count, 8);
	elf.hole = count * sizeof(Elf64_Shdr);
	return elf;
}

static struct blob coff_sections(uint64_t count)
{
	struct blob object = file_blob(BUILT "hosts/bigobj.obj");

	put_number(&object, 44, count, 4);
	return object;
}

static struct blob members(uint64_t count)
{
	struct blob archive = text_blob(ARCHIVE_MAGIC);

	append_blob(&archive, forge_member("a.o/", 0), (size_t)count);
	return archive;
}

static struct blob containers(uint64_t count)
{
	struct blob file = { 0 };

	append_blob(&file, forge_container(nothing), (size_t)count);
	return file;
}

/* Of a kind that is not known, so that no payload is looked into. */
static struct blob images_in_one(uint64_t count)
{
	struct blob entries = { 0 };

	append_blob(&entries, forge_entry(128, 80, nothing, 0, 0), (size_t)count);
	return forge_container(entries);
}

static struct blob images(uint64_t count)
{
	struct blob file = images_in_one(count % 1000);

	append_blob(&file, images_in_one(1000), (size_t)count / 1000);
	return file;
}

static struct blob false_headers(uint64_t count)
{
	return one_section(".data", containers(count));
}

static struct blob targets(uint64_t count)
{
	struct blob entries = { 0 };

	for (unsigned cc = 0; cc < count; cc++)
		append_blob(&entries, forge_entry(128, cc, nothing, 0, 0), 1);
	return forge_container(entries);
}

static struct blob imports(uint64_t count)
{
	return forge_dynamic(DT_NEEDED, (size_t)count, text_blob("liba.so"), 0);
}

static struct blob import_name(uint64_t length)
{
	return forge_dynamic(DT_NEEDED, 1, repeated('a', length), 0);
}

static struct blob search_path(uint64_t length)
{
	return forge_dynamic(DT_RUNPATH, 1, repeated('a', length), 0);
}

static struct blob names(uint64_t bytes)
{
	return forge_dynamic(DT_RPATH, (size_t)(bytes / 60000 + 2), repeated('a', 60000), 0);
}

static struct blob cubin_kernel_name(uint64_t length)
{
	return forge_cubin(repeated('k', length), 1);
}

static struct blob ptx_kernel_name(uint64_t length)
{
	struct blob ptx = text_blob(PTX_START ".entry ");

	append_blob(&ptx, repeated('k', length), 1);
	append_blob(&ptx, text_blob("() {}\n"), 1);
	return ptx;
}

static struct blob payload(uint64_t size)
{
	return forge_container(forge_entry(KIND_SASS, 80, text_blob("x"), PACKED_ZSTD, size));
}

static struct blob bare_payload(uint64_t size)
{
	struct blob ptx = text_blob(PTX_START);

	ptx.hole = size - ptx.size;
	return ptx;
}

#define TWO_PAYLOADS_SIZE (2 * (CONTAINER_HEADER + ENTRY_HEADER + 8))

static struct blob two_payloads(uint64_t size)
{
	struct blob file = payload(size / 2);

	append_blob(&file, payload(size - size / 2), 1);
	return file;
}

static struct blob sparse_data(uint64_t size)
{
	return one_section(".data", (struct blob){ .hole = size });
}

static struct blob padding(uint64_t size)
{
	return one_section(".nv_fatbin", (struct blob){ .hole = size });
}

static struct blob sparse_wrappers(uint64_t size)
{
	struct section sections[] = { { .name = "__nv_relfatbin", .content = containers(1) },
				      { .name = ".nvFatBinSegment", .content.hole = size } };

	return forge_elf(EM_X86_64, sections, FB_COUNT(sections));
}

/* Text that starts like PTX again and again. Each look at it counts as 256 bytes. */
static struct blob false_marks(uint64_t bytes)
{
	struct blob marks = { 0 };

	append_blob(&marks, text_blob(".version x"), (size_t)(bytes / 256 + 1));
	return one_section(".rodata", marks);
}

static struct blob loose_images(uint64_t count)
{
	struct blob modules = { 0 };

	append_blob(&modules, text_blob(PTX_START ".entry k() {}\n"), (size_t)count);
	return one_section(".rodata", modules);
}

static struct blob block(uint64_t size)
{
	struct blob file = file_blob(BUILT "concat/zstd.fatbin");

	put_number(&file, CONTAINER_HEADER + 0x38, size, 8);
	return file;
}

static struct blob sparse_index(uint64_t size)
{
	struct blob archive = text_blob(ARCHIVE_MAGIC);

	append_blob(&archive, forge_member("/", 2 * size), 1);
	for (int shift = 24; shift >= 0; shift -= 8)
		append_filler(&archive, (uint8_t)((size + 3) / 4 >> shift), 1);
	archive.hole = 2 * size;
	return archive;
}

/* Each time under another spelling. The check runs whenever the total doubles. */
static struct blob thin_repeats(uint64_t count)
{
	struct blob archive = text_blob(THIN_MAGIC);

	save("big.o", sparse_data(32 * FB_MIB));
	for (size_t i = 0; i < (count > FB_MAX_THIN_REPEATS ? 2 * count : count); i++) {
		char name[17];

		snprintf(name, sizeof(name), ".%.*sbig.o/", (int)i % 9 + 1, "/////////");
		append_blob(&archive, forge_member(name, 0), 1);
	}
	return archive;
}

static struct blob description(uint64_t size)
{
	struct blob text = text_blob("GPU 0: Tesla T4\n");

	append_filler(&text, '\n', (size_t)size - text.size);
	return text;
}

static struct blob gpus(uint64_t count)
{
	struct blob text = text_blob("name, compute_cap\n");

	append_blob(&text, text_blob("Tesla T4, 7.5\n"), (size_t)count);
	return text;
}

static const struct limit {
	const char *name;
	struct blob (*forge)(uint64_t amount);
	uint64_t most;
	const char *words;
	job *run;
	bool past_only; /* a file at the limit would be slow to read, or cannot be made exactly */
} limits[] = {
#define LIMIT(forge, ...)                                                                          \
	{                                                                                          \
		"limit_" #forge, forge, __VA_ARGS__                                                \
	}
	LIMIT(elf_sections, FB_MAX_SECTIONS, "sections", open_job, true),
	LIMIT(coff_sections, FB_MAX_SECTIONS, "sections", open_job, true),
	LIMIT(members, FB_MAX_MEMBERS, "archive members", open_job, false),
	LIMIT(containers, FB_MAX_CONTAINERS, "containers", open_job, false),
	LIMIT(images, FB_MAX_IMAGES, "images", open_job, false),
	LIMIT(images_in_one, FB_MAX_IMAGES_PER_CONTAINER, "images in a container", open_job, false),
	LIMIT(false_headers, FB_MAX_IMAGES, "false container headers", open_job, false),
	LIMIT(targets, FB_MAX_TARGETS, "different targets", open_job, false),
	LIMIT(imports, FB_MAX_IMPORTS, "imported libraries", open_job, false),
	LIMIT(import_name, FB_MAX_NAME - 1, "bytes in a name", open_job, false),
	LIMIT(search_path, FB_MAX_SEARCH_PATH - 1, "bytes in a name", open_job, false),
	LIMIT(names, FB_MAX_NAME_BYTES, "bytes of names", open_job, true),
	LIMIT(cubin_kernel_name, FB_MAX_KERNEL_NAME, "bytes in a kernel's name", kernels_job,
	      false),
	LIMIT(ptx_kernel_name, FB_MAX_KERNEL_NAME, "bytes in a kernel's name", kernels_job, false),
	LIMIT(payload, FB_MAX_PAYLOAD, "bytes in one unpacked image", open_job, false),
	LIMIT(bare_payload, FB_MAX_PAYLOAD, "bytes in one image", open_job, true),
	LIMIT(two_payloads, FB_MAX_PAYLOAD + FB_MAX_UNPACK_RATIO * TWO_PAYLOADS_SIZE,
	      "unpacked bytes for a file of its size", open_job, false),
	LIMIT(sparse_data, FB_MAX_SEARCHED, "bytes to search", open_job, true),
	LIMIT(padding, FB_MAX_STEPPED, "bytes of padding and tables", open_job, true),
	LIMIT(sparse_wrappers, FB_MAX_STEPPED, "bytes of padding and tables", open_job, true),
	LIMIT(sparse_index, FB_MAX_STEPPED, "bytes of padding and tables", open_job, true),
	LIMIT(false_marks, FB_MAX_STEPPED, "bytes of padding and tables", open_job, true),
	LIMIT(loose_images, FB_MAX_CONTAINERS, "loose images", open_job, true),
	LIMIT(block, FB_MAX_PAYLOAD, "bytes in one unpacked block", open_job, true),
	LIMIT(thin_repeats, FB_MAX_THIN_REPEATS, "repeats of the same files", open_job, false),
	LIMIT(description, FB_MAX_DESCRIPTION, "bytes in a machine description", description_job,
	      false),
	LIMIT(gpus, FB_MAX_GPUS, "GPUs", description_job, false),
};

static void check_limit(void **state)
{
	const struct limit *limit = *state;
	struct fatbin_error error;
	char expected[128];

	error = run_capped(limit->run, save("limit", limit->forge(limit->most + 1)));
	snprintf(expected, sizeof(expected), "past the limit of %llu %s",
		 (unsigned long long)limit->most, limit->words);
	if (error.code != FATBIN_ERROR_LIMIT || !strstr(error.text, expected))
		fail_msg("expected \"%s\", but got %d \"%s\"", expected, error.code, error.text);
	if (limit->past_only)
		return;
	error = run_capped(limit->run, save("limit", limit->forge(limit->most)));
	if (error.code)
		fail_msg("refused at the limit: %s", error.text);
}

int test_limits(void)
{
	struct CMUnitTest tests[FB_COUNT(limits)];

	for (size_t i = 0; i < FB_COUNT(limits); i++)
		tests[i] = (struct CMUnitTest){ .name = limits[i].name,
						.test_func = check_limit,
						.initial_state = (void *)&limits[i] };
	return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
