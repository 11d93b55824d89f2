/* Telling a stub from a real kernel in PTX, by the rule of sass.c. */
#ifndef FB_PTX_STUBS_H
#define FB_PTX_STUBS_H

#include "format/code.h"
#include "format/ptx_lexer.h"

#define FB_MAX_STUB_FUNCTIONS 32

/* The functions of a module that are stubs themselves, so far. Empty when count is 0. */
struct fb_stub_functions {
	struct fb_lexer names[FB_MAX_STUB_FUNCTIONS];
	enum fb_stub stubs[FB_MAX_STUB_FUNCTIONS];
	size_t count;
};

/* Judges the kernel or function whose name is the lexer's word. A function is remembered. */
enum fb_stub fb_ptx_stub(struct fb_lexer lexer, enum fb_symbol_kind kind,
			 struct fb_stub_functions *functions);

#endif
