/* Reading saved output of nvidia-smi and deviceQuery, a line at a time. */
#ifndef FB_DESCRIPTION_H
#define FB_DESCRIPTION_H

#include "device/machine.h"

/* A paste may list the same GPUs in several forms. Only the one that comes last here is used. */
enum fb_form {
	FB_FORM_BARE_CSV,
	FB_FORM_TABLE,
	FB_FORM_LIST,
	FB_FORM_QUERY,
	FB_FORM_CSV,
	FB_FORM_DEVICE_QUERY,
};

enum fb_column {
	FB_COLUMN_NAME,
	FB_COLUMN_CC,
	FB_COLUMN_DRIVER,
	FB_COLUMN_UUID,
	FB_COLUMN_INDEX,
	FB_COLUMN_COUNT,
};

struct fb_description {
	fatbin_machine *machine;
	struct fatbin_error *error;
	enum fb_form form;	     /* of the GPUs so far */
	bool last_is_open;	     /* the lines that follow may describe the last GPU */
	bool past_table_rows;	     /* nvidia-smi's table goes on with processes */
	bool at_licence;	     /* the last line was the heading of a vGPU licence */
	struct fb_driver driver;     /* the last that was stated */
	bool dropped[FB_LARGEST_CC]; /* the compute capabilities in the forms that are not used */
	size_t lookups; /* of names that might be no GPU's; they are slow, so they are capped */
	bool has_header;
	size_t columns[FB_COLUMN_COUNT]; /* counted from 1; 0 if absent */
	size_t column_count;
};

fb_status fb_described_gpu(struct fb_description *description, enum fb_form form,
			   struct fb_gpu_facts *facts);
/* The compute capability of a name, or 0 if it is not clearly one GPU's. */
uint32_t fb_described_cc(struct fb_description *description, const char *name);
fb_status fb_read_csv_line(struct fb_description *description, char *line);

#endif
