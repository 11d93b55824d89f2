/* The files below a directory. */
#ifndef FB_TREE_H
#define FB_TREE_H

#include "base/disk.h"
#include "base/map.h"

enum fb_sighting {
	FB_SIGHTING_FILE,
	FB_SIGHTING_IMAGE,	/* a directory that is an OCI image layout, and is not entered */
	FB_SIGHTING_UNREADABLE, /* with the cause */
};

struct fb_tree_walk {
	struct fb_pool *pool;	/* receives the paths */
	struct fb_map *entered; /* the identities of directories, so that none is listed twice */
	fatbin_path_filter *excludes; /* or NULL */
	void *excludes_context;
	fb_status (*visit)(enum fb_sighting sighting, const char *path, const char *cause,
			   void *context, struct fatbin_error *error);
	void *context;
};

/* Visits real names before links, and always in the same order. */
fb_status fb_walk_tree(const struct fb_tree_walk *walk, const char *root,
		       struct fatbin_error *error);

/* Whether a directory holds the files of another system: an unpacked image. */
fb_status fb_is_system_image(const char *root, bool *is_image, struct fatbin_error *error);

#endif
