#include "common/demangle.h"

#include <setjmp.h>

#include "common/util.h"

#define LONGEST_NAME (64 * KIB)

/*
 * The engine of __cxa_demangle, from libsupc++. Back-references let a short symbol unfold into
 * terabytes; this entry allocates nothing, so it can be abandoned at a limit.
 */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __gcclibcxx_demangle_callback(const char *symbol, void (*take)(const char *, size_t, void *),
				  void *context);

struct name {
	jmp_buf too_long;
	size_t length;
	char text[LONGEST_NAME];
};

static void take(const char *piece, size_t length, void *context)
{
	struct name *name = context;

	if (length >= sizeof(name->text) - name->length)
		longjmp(name->too_long, 1);
	memcpy(name->text + name->length, piece, length);
	name->length += length;
}

static bool unfold(const char *symbol, struct name *name)
{
	name->length = 0;
	if (setjmp(name->too_long))
		return false;
	return __gcclibcxx_demangle_callback(symbol, take, name) == 0;
}

char *demangle(const char *symbol)
{
	struct name *name = must(malloc(sizeof(*name)));
	char *result;

	if (starts_with(symbol, "_Z") && unfold(symbol, name)) {
		name->text[name->length] = '\0';
		symbol = name->text;
	}
	result = copy_of(symbol);
	free(name);
	return result;
}
