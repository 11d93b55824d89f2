/* What each member is needed for. Files that nothing links show that; the others follow them. */
#include "set/needs.h"

#include "catalog/parts.h"
#include "set/variants.h"

/* Starts a part, unless *part is one already. */
static fb_status add_optional(fatbin_set *set, fb_member *member, enum fb_evidence evidence,
			      struct fb_part **part, struct fatbin_error *error)
{
	if (!*part) {
		*part = fb_pool_alloc(&set->pool, sizeof(**part));
		FB_TRY(fb_append(&set->parts, *part, error));
	}
	fb_give_need(member, FATBIN_NEED_OPTIONAL, evidence, NULL);
	member->is_eligible = (*part)->is_optional = true;
	(*part)->evidence = evidence;
	return fb_append(&(*part)->heads, member, error);
}

static bool is_guarded(const fb_member *member)
{
	return member->api.origin != FATBIN_ORIGIN_NAMED && fb_has_code(member) &&
	       !member->evidence &&
	       (fb_known_part(fb_path_name(member->api.path)) || fb_is_guarded(member->file));
}

/* Builds of it for several versions of CUDA make one part. */
static fb_status add_guarded(fatbin_set *set, fb_member *member, struct fb_map *by_name,
			     struct fatbin_error *error)
{
	struct fb_variant variant;
	struct fb_part *part;

	FB_TRY(fb_read_variant(fb_inner_path(member), false, &set->pool, &variant, error));
	if (member->api.origin != FATBIN_ORIGIN_FOUND)
		variant.name_without = NULL;
	part = variant.name_without ? fb_map_get(by_name, variant.name_without) : NULL;
	if (part && fb_member_at(&part->heads, 0)->scope != member->scope)
		part = NULL;
	FB_TRY(add_optional(set, member, FB_EVIDENCE_GUARDED, &part, error));
	return variant.name_without ? fb_map_put(by_name, variant.name_without, part, error)
				    : FATBIN_OK;
}

static fb_status mark_guarded(fatbin_set *set, struct fatbin_error *error)
{
	struct fb_map by_name = { 0 };
	bool has_other_code = false;
	fb_status status = FATBIN_OK;

	for (size_t i = 0; i < set->members.count; i++) {
		const fb_member *member = set->members.items[i];

		has_other_code |= fb_has_code(member) && !member->evidence && !is_guarded(member);
	}
	for (size_t i = 0; !status && i < set->members.count; i++) {
		fb_member *member = set->members.items[i];
		const struct fb_known_part *known =
			is_guarded(member) ? fb_known_part(fb_path_name(member->api.path)) : NULL;

		if (has_other_code ? is_guarded(member) : known && !known->can_be_the_product)
			status = add_guarded(set, member, &by_name, error);
	}
	fb_map_free(&by_name);
	return status;
}

static void mark_imported(const fatbin_set *set)
{
	for (size_t i = 0; i < set->entries.count; i++) {
		const fb_member *member = set->entries.items[i];

		for (size_t k = 0; k < member->links.count; k++) {
			fb_member *library = member->links.items[k];

			/* What a test links, the product may load by name. */
			library->has_importer |= library->api.origin == FATBIN_ORIGIN_NEEDED ||
						 library->is_stub_driver ||
						 (library->scope == member->scope &&
						  library->api.origin != FATBIN_ORIGIN_NAMED &&
						  member->api.need != FATBIN_NEED_DATA);
		}
	}
}

/* A package's binding to an add-on that is not installed is an extra, as ONNX Runtime's TensorRT.
 */
static fb_status mark_host_module(fatbin_set *set, fb_member *member, struct fb_sequence *reached,
				  struct fatbin_error *error)
{
	struct fb_variant variant = { 0 };
	struct fb_part *part = NULL;
	bool lacks_add_on = false;

	if (member->api.origin != FATBIN_ORIGIN_FOUND || !member->scope->api.name ||
	    !member->file || member->evidence || member->has_importer || fb_has_code(member))
		return FATBIN_OK;
	FB_TRY(fb_list_links(set, member, reached, error));
	for (size_t i = 0; i < reached->count; i++) {
		const fb_member *library = reached->items[i];

		if (fb_has_code(library) && library->scope == member->scope)
			return FATBIN_OK;
		lacks_add_on |= library->api.missing && fb_is_add_on(library->api.path);
	}
	if (lacks_add_on)
		return add_optional(set, member, FB_EVIDENCE_HOST_MODULE, &part, error);
	if (member->file->info.runtime)
		FB_TRY(fb_read_variant(fb_inner_path(member), false, &set->pool, &variant, error));
	return variant.names_gpu
		       ? add_optional(set, member, FB_EVIDENCE_HOST_FOR_ITS_GPUS, &part, error)
		       : FATBIN_OK;
}

/* Whatever the core links is core, however narrow it is. */
static fb_status spread_core(fatbin_set *set, struct fb_sequence *reached,
			     struct fatbin_error *error)
{
	set->visits++;
	reached->count = 0;
	for (size_t i = 0; i < set->members.count; i++) {
		fb_member *member = set->members.items[i];

		if (!member->evidence && !member->has_importer) {
			FB_TRY(fb_append(reached, member, error));
			FB_TRY(fb_collect_links(set, member, reached, error));
		}
	}
	for (size_t i = 0; i < reached->count; i++) {
		fb_member *member = reached->items[i];

		member->is_core = member->evidence != FB_EVIDENCE_DRIVER_PART;
		if (member->is_core)
			fb_give_need(member, FATBIN_NEED_CORE, FB_EVIDENCE_NONE, NULL);
	}
	return FATBIN_OK;
}

static fb_status spread_need(fatbin_set *set, fb_member *head, struct fb_sequence *reached,
			     struct fatbin_error *error)
{
	FB_TRY(fb_list_links(set, head, reached, error));
	for (size_t i = 0; i < reached->count; i++) {
		fb_member *library = reached->items[i];

		if (library->is_core || library->is_hidden ||
		    library->evidence == FB_EVIDENCE_DRIVER_PART)
			continue;
		if (!library->evidence || (library->evidence == FB_EVIDENCE_FOLLOWS_IMPORTER &&
					   head->api.need < library->api.need))
			fb_give_need(library, head->api.need, FB_EVIDENCE_FOLLOWS_IMPORTER, head);
		FB_TRY(fb_append(&head->followers, library, error));
	}
	return FATBIN_OK;
}

static fb_status assign(fatbin_set *set, struct fb_sequence *reached, struct fatbin_error *error)
{
	FB_TRY(fb_mark_data(set, error));
	FB_TRY(mark_guarded(set, error));
	mark_imported(set);
	for (size_t i = 0; i < set->scopes.count; i++)
		FB_TRY(fb_find_parts(set, set->scopes.items[i], error));
	for (size_t i = 0; i < set->members.count; i++)
		FB_TRY(mark_host_module(set, set->members.items[i], reached, error));
	FB_TRY(spread_core(set, reached, error));
	for (size_t i = 0; i < set->members.count; i++) {
		fb_member *member = set->members.items[i];

		if (member->evidence && member->evidence != FB_EVIDENCE_FOLLOWS_IMPORTER)
			FB_TRY(spread_need(set, member, reached, error));
	}
	return fb_tell_alternatives(set, error);
}

fb_status fb_assign_needs(fatbin_set *set, struct fatbin_error *error)
{
	struct fb_sequence reached = { 0 };
	fb_status status = assign(set, &reached, error);

	fb_sequence_free(&reached);
	return status;
}
