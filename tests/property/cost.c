/* What reading costs: counted in reads and bytes where it can be, and else shown under a cap. */
#include <stdlib.h>
#include <unistd.h>

#include "forge.h"

/* More than lib/base/reader.c reads for one header, and what it takes to get as far as the first.
 */
#define WINDOW 1024
#define FIXED_READS 16
#define FIXED_BYTES (FATBIN_IDENTIFY_SIZE + FIXED_READS * WINDOW)

/* Bytes that do not compress, so that headers lie further apart than a window. */
static void append_noise(struct blob *blob, size_t size)
{
	struct answer noise = { 0 };

	for (size_t i = 0; i < size; i++) {
		add_number(&noise, i);
		append_filler(blob, (uint8_t)(noise.digest >> 56), 1);
	}
}

static struct blob unit(unsigned first_cc, size_t image_count, size_t cubin_size)
{
	struct blob entries = { 0 };

	for (unsigned i = 0; i < image_count; i++) {
		struct blob cubin = forge_cubin(text_blob("kernel"), 1);

		append_noise(&cubin, 3 * WINDOW);
		append_filler(&cubin, 0, cubin_size - cubin.size);
		append_blob(&entries,
			    forge_packed_entry(KIND_SASS, first_cc + 10 * i, cubin, PACKED_ZSTD),
			    1);
	}
	return forge_container(entries);
}

/* Two lists of images, of which only one has cubins small enough to need a look inside. */
static void fast_path_reads_headers_and_one_payload(void **state)
{
	enum {
		EACH = 1500,
		IMAGES = EACH * (2 + 3),
		SMALL = 8192,
		LARGE = 300000
	};
	struct section sections[] = { { .name = ".nv_fatbin" },
				      { .name = ".text", .flags = SHF_EXECINSTR },
				      { .name = ".data", .content.hole = 64 * FB_MIB } };
	const struct fatbin_result *result;
	fatbin_machine *machine;
	fatbin_file *file;
	const char *path;

	(void)state;
	append_blob(&sections[0].content, unit(80, 2, SMALL), EACH);
	append_blob(&sections[0].content, unit(70, 3, LARGE), EACH);
	append_noise(&sections[1].content, FB_MIB);
	path = save("library", forge_elf(EM_X86_64, sections, FB_COUNT(sections)));
	assert_int_equal(fatbin_machine_named("8.6", NULL, &machine, NULL), FATBIN_OK);
	hooks = (struct hooks){ 0 };
	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	assert_int_equal(fatbin_check(file, fatbin_machine_gpu(machine, 0), NULL, &result, NULL),
			 FATBIN_OK);
	assert_int_equal(fatbin_file_info(file)->container_count, 2 * EACH);
	assert_int_equal(result->verdict, FATBIN_VERDICT_NATIVE);
	/* One read an image: a container's header comes with that of its first. */
	assert_in_range(hooks.reads, IMAGES, IMAGES + FIXED_READS);
	assert_in_range(hooks.bytes_read, IMAGES * ENTRY_HEADER,
			IMAGES * WINDOW + SMALL + FIXED_BYTES);
	assert_in_range(hooks.bytes_unpacked, 1, SMALL);
	fatbin_result_free(result);
	fatbin_machine_free(machine);
	fatbin_close(file);
	unlink(path);
}

static fatbin_file *open_counting(struct blob blob)
{
	const char *path = save("counted", blob);
	fatbin_file *file;

	hooks = (struct hooks){ 0 };
	assert_int_equal(fatbin_open(path, NULL, &file, NULL), FATBIN_OK);
	unlink(path);
	return file;
}

static void identical_empty_units_are_unpacked_once(void **state)
{
	struct blob cubin = forge_cubin(text_blob("$str"), 0);
	size_t size = cubin.size;
	struct blob units = { 0 };
	fatbin_file *file;

	(void)state;
	append_blob(&units, forge_container(forge_packed_entry(KIND_SASS, 90, cubin, PACKED_ZSTD)),
		    1000);
	file = open_counting(units);
	assert_null(fatbin_targets_get(fatbin_file_info(file)->targets, 0));
	assert_int_equal(hooks.bytes_unpacked, size);
	fatbin_close(file);
}

static void padding_and_data_are_read_once_in_large_steps(void **state)
{
	static const char *const names[] = { ".nv_fatbin", ".data" };
	const uint64_t size = 16 * FB_MIB;

	(void)state;
	for (size_t i = 0; i < FB_COUNT(names); i++) {
		struct section zeros = { .name = names[i] };

		/* A section of nothing but zeros would be damage. */
		zeros.content = forge_container((struct blob){ 0 });
		zeros.content.hole = size;
		fatbin_close(open_counting(forge_elf(EM_X86_64, &zeros, 1)));
		assert_in_range(hooks.reads, 1, size / (32 * FB_KIB));
		assert_in_range(hooks.bytes_read, size - FIXED_BYTES, size + FIXED_BYTES);
	}
}

/* Each wrapper's pointer is zero, and its relocation comes last. The first unit has no wrapper. */
static void relocations_are_read_once_for_all_wrappers(void **state)
{
	enum {
		LINKS = 64,
		WRAPPER = 24,
		IDLE = 20000 * sizeof(Elf64_Rela)
	};
	struct section sections[] = {
		{ .name = ".nvFatBinSegment" },
		{ .name = ".nv_fatbin" },
		{ .name = "__nv_relfatbin", .content = forge_container((struct blob){ 0 }) },
		{ .name = ".rela.dyn", .type = SHT_RELA, .flags = SHF_ALLOC },
	};
	struct blob elf;
	fatbin_file *file;
	size_t relocation;
	size_t wrappers;
	size_t units;

	(void)state;
	for (size_t i = 0; i < LINKS; i++) {
		put_number(&sections[0].content, i * WRAPPER, 0x2466243b1, 8);
		append_filler(&sections[0].content, 0, WRAPPER - 8);
	}
	append_blob(&sections[1].content, forge_container((struct blob){ 0 }), LINKS + 1);
	append_filler(&sections[3].content, 0, IDLE + LINKS * sizeof(Elf64_Rela));
	elf = forge_elf(EM_X86_64, sections, FB_COUNT(sections));
	relocation = elf.size - LINKS * sizeof(Elf64_Rela);
	units = relocation - IDLE - (LINKS + 2) * CONTAINER_HEADER;
	wrappers = units - LINKS * WRAPPER;
	for (size_t i = 0; i < LINKS; i++, relocation += sizeof(Elf64_Rela)) {
		put_number(&elf, relocation, wrappers + i * WRAPPER + 8, 8);
		put_number(&elf, relocation + 16, units + (i + 1) * CONTAINER_HEADER, 8);
	}
	file = open_counting(elf);
	assert_in_range(hooks.bytes_read, IDLE, 2 * IDLE);
	for (size_t i = 0; i <= LINKS; i++)
		assert_int_equal(fatbin_file_container(file, i)->role,
				 i ? FATBIN_ROLE_LINKED : FATBIN_ROLE_UNIT);
	fatbin_close(file);
}

static void expect_capped(job *run, struct blob blob, enum fatbin_status code, const char *words)
{
	struct fatbin_error error = run_capped(run, save("capped", blob));

	if (error.code != code || !strstr(error.text, words))
		fail_msg("expected %d \"%s\", but got %d \"%s\"", code, words, error.code,
			 error.text);
}

/* No segment holds the table, so looking it up for each entry would take 4 billion steps. */
static void string_table_is_looked_up_once(void **state)
{
	(void)state;
	expect_capped(open_job, forge_dynamic(DT_STRTAB, 65000, (struct blob){ 0 }, 65000),
		      FATBIN_OK, "");
}

/* As many sections and imports as there can be, with the imports in the last section. */
static void imports_are_found_among_many_sections(void **state)
{
	enum {
		SECTIONS = 65535,
		TABLE = 0x40 + 24 + 240,
		DATA = TABLE + 40 * SECTIONS
	};
	const size_t last_address = 16 * SECTIONS;
	struct blob pe = text_blob("MZ");
	fatbin_file *file;

	(void)state;
	put_number(&pe, 0x3c, 0x40, 4);
	put_number(&pe, 0x40, 0x866400004550 | (uint64_t)SECTIONS << 48, 8);
	put_number(&pe, 0x40 + 20, 240, 2);
	put_number(&pe, 0x40 + 24, 0x20b, 2);
	put_number(&pe, 0x40 + 24 + 108, 16, 4);
	put_number(&pe, 0x40 + 24 + 120, last_address + 8, 4);
	for (size_t i = 1, at = TABLE; i <= SECTIONS; i++, at += 40) {
		put_number(&pe, at + 12, 16 * i, 4);
		put_number(&pe, at + 16, i < SECTIONS ? 1 : 8 + 20 * FB_MAX_IMPORTS, 4);
		put_number(&pe, at + 20, DATA, 4);
	}
	put_number(&pe, DATA, 'a', 8);
	for (size_t i = 0; i < FB_MAX_IMPORTS; i++)
		put_number(&pe, DATA + 8 + 20 * i + 12, last_address, 8);
	file = open_counting(pe);
	assert_non_null(fatbin_file_import(file, FB_MAX_IMPORTS - 1));
	assert_string_equal(fatbin_file_import(file, FB_MAX_IMPORTS - 1)->name, "a");
	fatbin_close(file);
}

static void sections_cannot_share_their_bytes(void **state)
{
	struct section sections[] = { { .name = "a" }, { .name = "b" }, { .name = "c" } };
	struct blob elf = forge_elf(EM_X86_64, sections, FB_COUNT(sections));

	(void)state;
	elf.hole = FB_GIB;
	for (size_t i = 2; i < 2 + FB_COUNT(sections); i++)
		put_number(&elf,
			   sizeof(Elf64_Ehdr) + i * sizeof(Elf64_Shdr) +
				   offsetof(Elf64_Shdr, sh_size),
			   FB_GIB, 8);
	expect_capped(open_job, elf, FATBIN_ERROR_DAMAGED, "sections overlap");
}

static void symbols_cannot_share_one_long_name(void **state)
{
	struct blob name = { 0 };

	(void)state;
	append_filler(&name, 'k', FB_MAX_KERNEL_NAME);
	expect_capped(kernels_job, forge_cubin(name, 100000), FATBIN_ERROR_DAMAGED, "overlap");
}

static void unclosed_ptx_is_passed_once(void **state)
{
	static const char *const openings[] = { "(", "/*", ".global ", ".global (" };

	(void)state;
	for (size_t i = 0; i < FB_COUNT(openings); i++) {
		struct blob ptx = text_blob(PTX_START);

		append_blob(&ptx, text_blob(openings[i]), 300000);
		expect_capped(kernels_job, ptx, FATBIN_OK, "");
	}
}

/* Both are larger than the cap on memory. */
static void stated_sizes_take_no_memory(void **state)
{
	static const uint64_t codecs[] = { PACKED_ZLIB, PACKED_LZ4, PACKED_ZSTD };
	struct blob member = forge_elf(EM_X86_64, NULL, 0);
	struct blob archive = text_blob(ARCHIVE_MAGIC);

	(void)state;
	for (size_t i = 0; i < FB_COUNT(codecs); i++)
		expect_capped(kernels_job,
			      forge_container(forge_entry(KIND_SASS, 80, text_blob("x"), codecs[i],
							  FB_MAX_PAYLOAD)),
			      FATBIN_ERROR_DAMAGED, "does not unpack");
	put_number(&member, offsetof(Elf64_Ehdr, e_shoff), FB_GIB, 8);
	member.hole = 2 * FB_GIB - member.size;
	append_blob(&archive, forge_member("far.o/", 2 * FB_GIB), 1);
	append_blob(&archive, member, 1);
	expect_capped(open_job, archive, FATBIN_ERROR_DAMAGED, "no table of section names");
}

int test_cost(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fast_path_reads_headers_and_one_payload),
		cmocka_unit_test(identical_empty_units_are_unpacked_once),
		cmocka_unit_test(padding_and_data_are_read_once_in_large_steps),
		cmocka_unit_test(relocations_are_read_once_for_all_wrappers),
		cmocka_unit_test(string_table_is_looked_up_once),
		cmocka_unit_test(imports_are_found_among_many_sections),
		cmocka_unit_test(sections_cannot_share_their_bytes),
		cmocka_unit_test(symbols_cannot_share_one_long_name),
		cmocka_unit_test(unclosed_ptx_is_passed_once),
		cmocka_unit_test(stated_sizes_take_no_memory),
	};

	return cmocka_run_group_tests_name("cost", tests, NULL, NULL);
}
