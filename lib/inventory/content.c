/* The questions about a container that only a payload can answer. */
#include <stdlib.h>

#include "inventory/payload.h"

/*
 * Above these sizes a payload is taken to hold code, and is not unpacked. cuRAND's header alone
 * leaves 220 KiB of tables in a unit, and the device runtime, a link input, takes 1.3 MiB.
 */
#define SURELY_CODE (256 * FB_KIB)
#define SURELY_CODE_IN_INPUT (4 * FB_MIB)

/* A cubin that defines nothing usually takes less. */
#define LIKELY_CODE (3 * FB_KIB)

#define FACTS_KNOWN 0x80000000U
#define FACTS_NOT_ASCII 0x40000000U
#define FACTS_NARROW 0x20000000U
#define FACTS_NUMBER 0x00ffffffU

struct survey {
	enum fb_content content;
	struct fb_pool *pool; /* where to keep a name, or NULL */
	const char *name;
	bool exhausted;
	bool whole; /* the search goes on after the first kernel */
};

/* Headers leave variables in every unit that includes them, and no program asks for these. */
static bool is_incidental(const char *name)
{
	static const char *const prefixes[] = {
		"$",	     ".",	 "_param",	   "__nv_",	 "__cudart",
		"__unnamed", "mrg32k3a", "precalc_xorwow", "__cr_lgamma"
	};
	static const char *const namespaces[] = { "4cuda", "6thrust", "3cub", "4cute" };

	for (size_t i = 0; i < FB_COUNT(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	for (size_t i = 0; strstr(name, "_INTERNAL_") && i < FB_COUNT(namespaces); i++)
		if (strstr(name, namespaces[i]))
			return true;
	return !*name;
}

/* Releases 8.0, 12.9 and 13.0 all have this function. */
static bool is_device_runtime(enum fb_symbol_kind kind, const char *name)
{
	return kind == FB_SYMBOL_FUNCTION && strstr(name, "TranslateError") &&
	       strstr(name, "cnprt");
}

static int survey_symbol(enum fb_symbol_kind kind, const struct fatbin_kernel *symbol,
			 void *context)
{
	struct survey *survey = context;
	bool telling = kind == FB_SYMBOL_KERNEL && !strstr(symbol->name, "EmptyKernel");

	/* NVIDIA's device runtime has kernels, but they only serve the program's own. */
	if (survey->whole && is_device_runtime(kind, symbol->name)) {
		survey->content = FB_CONTENT_FUNCTIONS;
		return 1;
	}
	if (kind == FB_SYMBOL_FUNCTION && survey->content < FB_CONTENT_FUNCTIONS)
		survey->content = FB_CONTENT_FUNCTIONS;
	if (kind == FB_SYMBOL_FUNCTION ||
	    (kind == FB_SYMBOL_VARIABLE && is_incidental(symbol->name)))
		return 0;
	survey->content = FB_CONTENT_CODE;
	if (survey->pool && (telling || !survey->name)) {
		survey->name = fb_pool_printable(survey->pool, symbol->name);
		survey->exhausted = !survey->name;
	}
	return !survey->whole && (!survey->pool || telling || survey->exhausted);
}

/* The largest cubin, or else the largest PTX. NULL if the container has nothing readable. */
static const struct fb_image *fullest_image(const fatbin_file *file,
					    const struct fb_container *container)
{
	const struct fb_image *best = NULL;

	for (size_t i = 0; i < container->api.image_count; i++) {
		const struct fb_image *image = fb_image_at(file, container, i);
		enum fatbin_code code = image->api.target->code;

		if (image->api.opaque || (code != FATBIN_CODE_SASS && code != FATBIN_CODE_PTX))
			continue;
		if (!best || code < best->api.target->code ||
		    (code == best->api.target->code && image->api.size > best->api.size))
			best = image;
	}
	return best;
}

static bool has_unknown_kind(const fatbin_file *file, const struct fb_container *container)
{
	for (size_t i = 0; i < container->api.image_count; i++)
		if (fb_image_at(file, container, i)->api.target->code == FATBIN_CODE_OTHER)
			return true;
	return false;
}

enum fb_prospect fb_container_prospect(const fatbin_file *file,
				       const struct fb_container *container)
{
	const struct fb_image *image = fullest_image(file, container);
	bool is_input = container->api.role == FATBIN_ROLE_INPUT;

	if (!container->api.image_count)
		return FB_PROSPECT_UNLIKELY;
	/* What cannot be looked into may hold code. */
	if (!image || has_unknown_kind(file, container) ||
	    image->api.size > (is_input ? SURELY_CODE_IN_INPUT : SURELY_CODE))
		return FB_PROSPECT_CERTAIN;
	return image->api.size > LIKELY_CODE ? FB_PROSPECT_LIKELY : FB_PROSPECT_UNLIKELY;
}

fb_status fb_container_content(const fatbin_file *file, struct fb_container *container,
			       enum fb_content *content, uint32_t *toolkit,
			       struct fatbin_error *error)
{
	struct survey survey = { .content = FB_CONTENT_NOTHING,
				 .whole = container->api.role == FATBIN_ROLE_INPUT };
	const struct fb_image *image;

	*content = atomic_load_explicit(&container->content, memory_order_relaxed);
	if (*content != FB_CONTENT_UNREAD)
		return FATBIN_OK;
	image = fullest_image(file, container);
	if (fb_container_prospect(file, container) == FB_PROSPECT_CERTAIN)
		survey.content = FB_CONTENT_CODE;
	else if (image)
		FB_TRY(fb_image_symbols(file, container, image, survey_symbol, &survey, toolkit,
					error));
	*content = survey.content;
	atomic_store_explicit(&container->content, (unsigned char)*content, memory_order_relaxed);
	return FATBIN_OK;
}

fb_status fb_container_symbol(const fatbin_file *file, const struct fb_container *container,
			      struct fb_pool *pool, const char **name, struct fatbin_error *error)
{
	const struct fb_image *image = fullest_image(file, container);
	struct survey survey = { .pool = pool };

	if (image)
		FB_TRY(fb_image_symbols(file, container, image, survey_symbol, &survey, NULL,
					error));
	*name = survey.name;
	return survey.exhausted ? fb_no_memory(error) : FATBIN_OK;
}

/* The facts of a payload, packed so that threads can share them without a lock. */
static unsigned packed_facts(const struct fb_image *image, const uint8_t *data)
{
	size_t size = (size_t)image->api.size;
	struct fb_identity identity = { 0 };
	uint8_t bits = 0;

	if (image->api.target->code == FATBIN_CODE_SASS)
		return fb_cubin_toolkit(data, size);
	fb_ptx_identity(data, size, &identity);
	for (size_t i = 0, length = strlen((const char *)data); i < length; i++)
		bits |= data[i];
	return (identity.ptx_isa & FACTS_NUMBER) | (bits & 0x80 ? FACTS_NOT_ASCII : 0) |
	       (identity.narrow ? FACTS_NARROW : 0);
}

fb_status fb_deep_facts(const fatbin_file *file, const struct fb_container *container,
			struct fb_image *image, struct fb_deep_facts *facts,
			struct fatbin_error *error)
{
	unsigned packed = atomic_load_explicit(&image->deep_facts, memory_order_relaxed);
	uint8_t *data;

	if (!packed) {
		FB_TRY(fb_load_payload(file, container, image, &data, error));
		packed = FACTS_KNOWN | packed_facts(image, data);
		free(data);
		atomic_store_explicit(&image->deep_facts, packed, memory_order_relaxed);
	}
	*facts = (struct fb_deep_facts){ .not_ascii = (packed & FACTS_NOT_ASCII) != 0,
					 .narrow = (packed & FACTS_NARROW) != 0 };
	if (image->api.target->code == FATBIN_CODE_SASS)
		facts->toolkit = packed & FACTS_NUMBER;
	else
		facts->ptx_isa = packed & FACTS_NUMBER;
	return FATBIN_OK;
}
