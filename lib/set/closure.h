/* The libraries that a file on disk needs, found as its loader would, without running it. */
#ifndef FB_CLOSURE_H
#define FB_CLOSURE_H

#include "find/loader.h"
#include "set/set.h"

/* A file that was found, and the directory that it was found in. */
struct fb_sighted {
	fb_member *member;
	const char *origin;
};

/* What the searches for all files share. Zero it, then give it the set. */
struct fb_linker {
	fatbin_set *set;
	struct fb_loader loader;
	struct fb_map looked_at;   /* from a path to the file there */
	struct fb_sighted nothing; /* for paths without a file */
	struct fb_map missing;	   /* from a library's name to its member */
	/* If there are any, trees borrow from this machine only libraries of these versions. */
	uint64_t cuda_majors;
	struct fb_pool pool;
};

/* Follows all of a member's imports, or one of them, and theirs in turn. */
fb_status fb_follow_imports(struct fb_linker *linker, fb_member *member,
			    const struct fatbin_import *only, struct fatbin_error *error);

/* Records that an import of a member was found nowhere. */
fb_status fb_note_missing(struct fb_linker *linker, fb_member *importer,
			  const struct fatbin_import *import, struct fatbin_error *error);

fb_status fb_add_link(fb_member *importer, fb_member *library, struct fatbin_error *error);

/* Whether the loader would take a library for a file. A damaged one stops it too. */
bool fb_can_link(const fb_member *importer, const fb_member *library);

void fb_linker_free(struct fb_linker *linker);

/* A bit for the major version of the CUDA runtime that a member uses, or 0. */
static inline uint64_t fb_cuda_major_bit(const fb_member *member)
{
	uint32_t major = member->file ? member->file->info.runtime_version / 1000 : 0;

	return major ? (uint64_t)1 << major % 64 : 0;
}

#endif
