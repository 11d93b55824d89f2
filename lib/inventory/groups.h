/* What the containers of a file define, and which of them are alike. */
#ifndef FB_GROUPS_H
#define FB_GROUPS_H

#include "base/error.h"
#include "base/memory.h"

struct fb_container;
struct fb_image;

/* What a payload defines, from least to most. */
enum fb_content {
	FB_CONTENT_UNREAD,
	FB_CONTENT_NOTHING,
	FB_CONTENT_FUNCTIONS, /* device functions only, which matter to a relink */
	FB_CONTENT_CODE,      /* a kernel or a variable */
};

/* Containers that no GPU can tell apart: the same role and the same list of images. */
struct fb_group {
	size_t first; /* in fb_units.grouped */
	size_t count;
	size_t witness;		 /* the container that holds the most */
	enum fb_content content; /* of the witness */
	bool counts;		 /* the verdict rests on its containers with code */
};

struct fb_units {
	struct fb_array groups; /* of struct fb_group */
	size_t *grouped;	/* container indices, group after group */
	bool pooled;		/* no ordinary unit holds code, so all other containers count */
};

void fb_units_release(struct fb_units *units);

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
