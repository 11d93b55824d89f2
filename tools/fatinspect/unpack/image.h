/*
 * Saved container images. A tar file gives its layers in any order and the manifest last, so each
 * layer's findings are held until it is known which of them a later layer removes or replaces.
 */
#ifndef FATINSPECT_IMAGE_H
#define FATINSPECT_IMAGE_H

#include "unpack/finding.h"

#define MAX_MANIFEST_SIZE MIB

struct layer;
struct image;

struct image *new_image(const char *shown, void (*discard)(void *));

/* Whether a member's name is that of a layer or a manifest. */
bool is_image_part(const char *name);

/* Each part is a layer, which may stay empty. */
struct layer *add_layer(struct image *image, const char *name);
void set_layer_document(struct image *image, struct layer *layer, const void *json, size_t size);
void set_layer_unreadable(struct layer *layer);
void set_layer_alias(struct layer *layer, const char *target);

/* Notes an entry of a layer. hard_link is the earlier entry that it shares, or NULL. */
void note_entry(struct layer *layer, const char *name, bool is_directory, const char *hard_link);

/* Takes over the records that one entry gave. */
void add_findings(struct layer *layer, const char *name, struct list *records);

/* Moves what the finished image holds to records, and releases the image. */
void finish_image(struct image *image, struct list *records);

#endif
