/* The descent through packages: member.c decides what a file is, and package.c visits its entries.
 */
#ifndef FATINSPECT_WALK_H
#define FATINSPECT_WALK_H

#include "common/parallel.h"
#include "unpack/image.h"

/* Where a file lies. The paths of its findings start with path. */
struct place {
	const struct unpack_client *client;
	const char *path;
	unsigned depth; /* of packages around it */
	bool is_named;	/* by the user */
};

/* unpack.c. unpack_file() for a stream that can seek. */
bool unpack_stream(struct stream *stream, const char *shown, bool named,
		   const struct unpack_client *client, struct list *findings);

/* member.c. These need the stream's head, and leave a failure in the stream. */

/* False if the file is no package, or is a compressed file of no use. */
bool open_package(const struct place *place, struct stream *stream, struct list *findings);
void open_attachment(const struct place *place, struct stream *stream, struct list *findings);

/* Opens a member, or offers it to the client. Returns whether it was read whole. */
bool examine_member(const struct place *place, struct stream *stream, struct list *findings);

/* Adds the finding for a stream that has failed. */
void report_failure(const char *path, const struct stream *stream, struct list *findings);

/* package.c */
void read_package(const struct place *place, struct stream *stream, enum kind kind,
		  struct list *findings);

/* Fills a part of the image that lies at place. */
void read_image_part(const struct place *place, struct image *image, struct image_part *part,
		     struct stream *stream, struct list *findings);

/* threads.c. Like parallel_for(), but all calls together start fewer than jobs threads. */
void share_work(size_t count, unsigned jobs, parallel_task *task, void *context);

#endif
