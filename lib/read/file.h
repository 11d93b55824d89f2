/* The inventory of a file: what reading produces and matching consumes. */
#ifndef FB_FILE_H
#define FB_FILE_H

#include <stdatomic.h>

#include "base/memory.h"
#include "base/reader.h"
#include "catalog/targets.h"

/* What a payload defines, from least to most. */
enum fb_content {
	FB_CONTENT_UNREAD,
	FB_CONTENT_NOTHING,
	FB_CONTENT_FUNCTIONS, /* device functions only, which matter to a relink */
	FB_CONTENT_CODE,      /* a kernel or a variable */
};

struct fb_image {
	struct fatbin_image api;
	uint64_t payload_offset;
	uint64_t payload_size;	/* as stored */
	uint8_t abi;		/* of a cubin's ELF */
	bool narrow;		/* built for a 32-bit host */
	atomic_uint deep_facts; /* remembered by fb_deep_facts() */
};

struct fb_container {
	struct fatbin_container api;
	const char *path; /* of a thin archive's member, which holds the bytes; else NULL */
	size_t first_image;
	atomic_uchar content; /* remembered by fb_container_content() */
};

/* Containers that no GPU can tell apart: the same role and the same list of images. */
struct fb_group {
	size_t first; /* in fatbin_file.grouped */
	size_t count;
	size_t witness;		 /* the container that holds the most */
	enum fb_content content; /* of the witness */
	bool counts;		 /* the verdict rests on its containers with code */
};

struct fatbin_file {
	struct fatbin_info info;
	struct fb_source source;
	struct fb_array containers; /* of struct fb_container */
	struct fb_array images;	    /* of struct fb_image */
	struct fb_array imports;    /* of struct fatbin_import */
	struct fb_array groups;	    /* of struct fb_group */
	size_t *grouped;	    /* container indices, group after group */
	fatbin_targets all_targets;
	fatbin_targets code_targets;
	struct fb_pool pool;
	uint32_t toolkit; /* a lower bound, from headers and from the cubins that were read */
	bool windows;	  /* built for Windows */
	bool unlinked;	  /* an object or an archive of them */
	bool dispatches;  /* one of NVIDIA's libraries */
	bool guarded;	  /* and one that programs use on some GPUs only */
	bool pooled;	  /* no ordinary unit holds code, so all other containers count */
	bool sampled;	  /* the sweep stopped early */
	char runtime_name[24];
};

static inline struct fb_container *fb_container_at(const fatbin_file *file, size_t index)
{
	return (struct fb_container *)file->containers.items + index;
}

static inline struct fb_image *fb_image_at(const fatbin_file *file,
					   const struct fb_container *container, size_t index)
{
	return (struct fb_image *)file->images.items + container->first_image + index;
}

static inline struct fb_group *fb_group_at(const fatbin_file *file, size_t index)
{
	return (struct fb_group *)file->groups.items + index;
}

static inline bool fb_is_bare_image(const fatbin_file *file)
{
	return file->info.format == FATBIN_FORMAT_CUBIN || file->info.format == FATBIN_FORMAT_PTX;
}

/* Like fatbin_open(), but a sweep stops once it has found a few containers (file.c). */
fb_status fb_open_sample(const char *path, const struct fatbin_open_options *options,
			 fatbin_file **file, struct fatbin_error *error);

/* Sorts the containers into groups and finds out which groups hold code (groups.c). */
fb_status fb_group_containers(fatbin_file *file, struct fatbin_error *error);

/* Whether a container holds code, as far as its headers tell (content.c). */
enum fb_prospect {
	FB_PROSPECT_CERTAIN,
	FB_PROSPECT_LIKELY,
	FB_PROSPECT_UNLIKELY,
};

enum fb_prospect fb_container_prospect(const fatbin_file *file,
				       const struct fb_container *container);

/* These three unpack a payload (content.c). The first two do so only once. */
fb_status fb_container_content(const fatbin_file *file, struct fb_container *container,
			       enum fb_content *content, uint32_t *toolkit,
			       struct fatbin_error *error);

/* What the payload itself says, where it can differ from its header. */
struct fb_deep_facts {
	uint32_t ptx_isa;
	uint32_t toolkit; /* of a cubin, or 0 */
	bool not_ascii;	  /* PTX that the compiler refuses */
	bool narrow;	  /* PTX with 32-bit addresses */
};

fb_status fb_deep_facts(const fatbin_file *file, const struct fb_container *container,
			struct fb_image *image, struct fb_deep_facts *facts,
			struct fatbin_error *error);

/* Copies the name of a kernel, or else of a variable, into the pool. NULL if there is none. */
fb_status fb_container_symbol(const fatbin_file *file, const struct fb_container *container,
			      struct fb_pool *pool, const char **name, struct fatbin_error *error);

#endif
