/* The state of opening one file, shared by the readers of each format. */
#ifndef FB_SCAN_H
#define FB_SCAN_H

#include "base/caps.h"
#include "base/memory.h"
#include "base/reader.h"
#include "catalog/targets.h"
#include "format/code.h"
#include "format/listing.h"

enum fb_section_kind {
	FB_SECTION_UNITS,    /* .nv_fatbin */
	FB_SECTION_INPUTS,   /* __nv_relfatbin */
	FB_SECTION_WRAPPERS, /* .nvFatBinSegment */
	FB_SECTION_CONSTANTS,
	FB_SECTION_DATA,
	FB_SECTION_CODE,
	FB_SECTION_RELOCATIONS, /* ELF's, with addends */
	FB_SECTION_WHOLE,	/* stands for all of a file that has no section table */
};

struct fb_section {
	char name[64];
	enum fb_section_kind kind;
	uint64_t offset; /* in the source */
	uint64_t size;
	uint64_t address;
};

/* A host file, or a member of an archive. */
struct fb_object {
	struct fb_reader *reader;
	uint64_t base; /* where it starts in the source */
	uint64_t size;
	const char *member;
	const char *path;	  /* of a thin archive's member */
	struct fb_array sections; /* of struct fb_section, less those of no interest */
	uint32_t bits;
	bool big_endian;
	bool unlinked;
};

/* An archive is gone through twice if the first pass finds no code. */
enum fb_pass {
	FB_PASS_USUAL,
	FB_PASS_SWEEP,
};

struct fb_scan {
	/* Where the findings go. */
	struct fatbin_info *info;
	struct fb_array *containers; /* of struct fb_container */
	struct fb_array *images;     /* of struct fb_image */
	struct fb_array *imports;    /* of struct fatbin_import */
	fatbin_targets *targets;
	struct fb_pool *names;

	const char *path; /* or NULL */
	struct fatbin_error *error;
	enum fb_pass pass;
	uint64_t stored_bytes; /* of the file and its thin members */
	uint64_t unpacked_bytes;
	uint64_t searched_bytes;
	uint64_t stepped_bytes;
	size_t rejected_entries; /* walked by a sweep in vain */
	size_t sample_size;	 /* of a sweep, in containers; 0 for all */
	bool sampled;		 /* the sweep stopped early */
	bool windows;
	bool uses_cuda;
	bool registers_code; /* has wrappers, and so calls a runtime */
};

/* sections.c */
fb_status fb_add_section(struct fb_scan *scan, struct fb_object *object, struct fb_section section);
fb_status fb_read_sections(struct fb_scan *scan, struct fb_object *object);
fb_status fb_keep_name(struct fb_scan *scan, const char *name, bool printable, const char **kept);
fb_status fb_add_import(struct fb_scan *scan, const char *name, bool late, bool optional);

/* These count bytes against the file's limits: those searched, and those gone through singly. */
fb_status fb_count_searched(struct fb_scan *scan, uint64_t bytes);
fb_status fb_count_stepped(struct fb_scan *scan, uint64_t bytes);

/* entry.c */
#define FB_CONTAINER_HEADER_SIZE 16
#define FB_ENTRY_HEADER_SIZE 64

/* Steps through entries, which must fill the container exactly, and adds them if keep is set. */
fb_status fb_walk_entries(struct fb_scan *scan, struct fb_reader *reader,
			  struct fatbin_container *container, bool keep);

/* Adds an image, whose target is of an entry's kind. */
fb_status fb_add_image(struct fb_scan *scan, const struct fb_image *image, uint32_t kind,
		       uint32_t cc, char suffix);

/* container.c */
fb_status fb_walk_containers(struct fb_scan *scan, struct fb_object *object,
			     const struct fb_section *section, enum fatbin_role role);
fb_status fb_sweep_containers(struct fb_scan *scan, struct fb_object *object,
			      const struct fb_section *section, enum fatbin_role role);
bool fb_is_container(const uint8_t *start, size_t size);

/* Each of these lists the sections of an object; for a linked file, also its imports. */
fb_status fb_list_elf(struct fb_scan *scan, struct fb_object *object);
fb_status fb_list_pe(struct fb_scan *scan, struct fb_object *object);
fb_status fb_list_coff(struct fb_scan *scan, struct fb_object *object);
bool fb_is_coff(const uint8_t *start, size_t size);

/* Lists count section headers of PE or COFF. strings is the offset of COFF's long names, or 0. */
fb_status fb_list_coff_sections(struct fb_scan *scan, struct fb_object *object, uint64_t table,
				uint32_t count, uint64_t strings);

fb_status fb_read_archive(struct fb_scan *scan, struct fb_object *archive);
fb_status fb_read_bare_image(struct fb_scan *scan, const struct fb_object *object);

/* Adds an image that has no header, and so speaks for itself. */
fb_status fb_add_identified_image(struct fb_scan *scan, struct fb_image *image,
				  const struct fb_identity *identity);

fb_status fb_mark_linked(struct fb_scan *scan, struct fb_object *object, size_t first_container);

/* Reads from an object, at an offset from its own start. what names the part for the error. */
fb_status fb_object_read(struct fb_scan *scan, const struct fb_object *object, uint64_t offset,
			 size_t size, const char *what, const uint8_t **bytes);
fb_status fb_object_check(struct fb_scan *scan, const struct fb_object *object, uint64_t offset,
			  uint64_t size, const char *what);

static inline const struct fb_section *fb_section_at(const struct fb_object *object, size_t index)
{
	return (const struct fb_section *)object->sections.items + index;
}

#endif
