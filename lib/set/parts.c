/* Alternatives, and modules that are for some GPUs only, as a scope's structure shows them. */
#include "set/needs.h"
#include "set/variants.h"

/* A core is at least this fraction of a module beside it, so that a small helper is none. */
#define SMALLEST_CORE 16
#define MAX_FAMILY_COMPARED 64

struct candidate {
	struct fb_part part;
	bool names_gpu;
	bool is_specific; /* all of it is for 'a' or 'f' targets */
	bool is_bare;
	struct candidate *next_of_family;
};

struct finder {
	struct fb_sequence candidates;
	struct fb_map by_name;
	struct fb_map by_family;
	struct fb_pool pool;
};

static bool leads_to_code(const fb_member *member)
{
	for (size_t i = 0; i < member->links.count; i++)
		if (fb_has_code(member->links.items[i]) &&
		    fb_member_at(&member->links, i)->scope == member->scope)
			return true;
	return fb_has_code(member);
}

static bool is_specific(const fb_member *member)
{
	const struct fatbin_target *target;
	size_t count = 0;

	for (; (target = fatbin_targets_get(member->file->info.targets, count)); count++)
		if (!target->suffix)
			return false;
	return count > 0;
}

static struct candidate *find_relatives(const struct finder *finder, const fb_member *member,
					const struct fb_variant *variant,
					enum fb_evidence *evidence)
{
	struct candidate *found =
		variant->name_without ? fb_map_get(&finder->by_name, variant->name_without) : NULL;

	*evidence = found ? FB_EVIDENCE_NAMED_VARIANT : FB_EVIDENCE_SAME_EXPORTS;
	if (found || fb_is_bare(member))
		return found;
	found = fb_map_get(&finder->by_family, variant->family);
	for (size_t i = 0; found && i < MAX_FAMILY_COMPARED; found = found->next_of_family, i++)
		if (fb_exports_alike(fb_member_at(&found->part.heads, 0)->file, member->file))
			return found;
	return NULL;
}

static fb_status add_head(struct finder *finder, fb_member *member, struct fatbin_error *error)
{
	struct candidate *candidate;
	enum fb_evidence evidence;
	struct fb_variant variant;
	fb_member *first;

	FB_TRY(fb_read_variant(fb_inner_path(member), fb_is_bare(member), &finder->pool, &variant,
			       error));
	/* A process has chosen already. */
	candidate = member->api.origin == FATBIN_ORIGIN_FOUND
			    ? find_relatives(finder, member, &variant, &evidence)
			    : NULL;
	if (candidate) {
		member->scope->has_alternatives = true;
		first = candidate->part.heads.items[0];
		fb_give_need(member, FATBIN_NEED_ALTERNATIVE, evidence, first);
		if (!first->evidence)
			fb_give_need(first, FATBIN_NEED_ALTERNATIVE, evidence, member);
	} else {
		candidate = fb_pool_alloc(&finder->pool, sizeof(*candidate));
		FB_TRY(fb_append(&finder->candidates, candidate, error));
		candidate->names_gpu = candidate->is_specific = candidate->is_bare = true;
		candidate->next_of_family = fb_map_get(&finder->by_family, variant.family);
		FB_TRY(fb_map_put(&finder->by_family, variant.family, candidate, error));
	}
	if (variant.name_without)
		FB_TRY(fb_map_put(&finder->by_name, variant.name_without, candidate, error));
	candidate->names_gpu &= variant.names_gpu;
	candidate->is_specific &= is_specific(member);
	candidate->is_bare &= fb_is_bare(member);
	member->is_eligible = true;
	return fb_append(&candidate->part.heads, member, error);
}

/* Adds the architectures on which a file has code, with the newest driver, and its size. */
static fb_status measure_file(const fatbin_file *file, struct fb_part *part,
			      struct fatbin_error *error)
{
	const struct fb_architecture *architecture;
	struct fb_judgement judgement;
	struct fb_question question;
	struct fatbin_error cause;
	uint64_t bytes = 0;

	FB_TRY(fb_ask_of_file(file, NULL, &question, error));
	question.driver = FB_NEWEST_DRIVER;
	question.driver_sees_it = true;
	question.jit = FATBIN_JIT_AUTO;
	for (size_t i = 0; i < 64 && (architecture = fb_architecture_at(i)); i++) {
		fb_status status;

		if (architecture->board != FB_BOARD_ORDINARY)
			continue;
		question.cc = architecture->cc;
		status = fb_judge(&question, &judgement, &cause);
		if (status == FATBIN_ERROR_MEMORY)
			return fb_no_memory(error);
		if (status || fb_loads(judgement.verdict))
			part->served |= (uint64_t)1 << i;
	}
	for (size_t i = 0; i < file->containers.count; i++)
		bytes += fb_container_at(file, i)->api.size;
	part->bytes = bytes > part->bytes ? bytes : part->bytes;
	return FATBIN_OK;
}

/* A file without code of its own stands for the libraries of its scope that it links. */
static fb_status measure(struct fb_part *part, struct fatbin_error *error)
{
	for (size_t i = 0; i < part->heads.count; i++) {
		const fb_member *head = part->heads.items[i];

		if (fb_has_code(head))
			FB_TRY(measure_file(head->file, part, error));
		for (size_t k = 0; !fb_has_code(head) && k < head->links.count; k++) {
			const fb_member *library = head->links.items[k];

			if (fb_has_code(library) && library->scope == head->scope)
				FB_TRY(measure_file(library->file, part, error));
		}
	}
	return FATBIN_OK;
}

/* Keeps the largest candidate for each set of architectures, of which there are few. */
static fb_status find_broadest(const struct fb_sequence *candidates, struct fb_sequence *broadest,
			       struct fatbin_error *error)
{
	for (size_t i = 0; i < candidates->count; i++) {
		struct fb_part *part = candidates->items[i];
		size_t k = 0;

		FB_TRY(measure(part, error));
		while (k < broadest->count &&
		       ((struct fb_part *)broadest->items[k])->served != part->served)
			k++;
		if (k < broadest->count &&
		    ((struct fb_part *)broadest->items[k])->bytes < part->bytes)
			broadest->items[k] = part;
		else if (k == broadest->count && k < MAX_FAMILY_COMPARED)
			FB_TRY(fb_append(broadest, part, error));
	}
	return FATBIN_OK;
}

static void weigh_narrowness(struct candidate *candidate, const struct fb_sequence *broadest)
{
	struct fb_part *part = &candidate->part;
	bool is_deliberate = candidate->is_specific || candidate->names_gpu;
	uint64_t largest = 0;

	if (candidate->is_bare && candidate->is_specific) {
		part->evidence = FB_EVIDENCE_CHOSEN_BY_TABLE;
		return;
	}
	/* What leads to code but has none is the way into the package, and so its core. */
	if (!is_deliberate && !fb_has_code(part->heads.items[0]))
		return;
	for (size_t i = 0; i < broadest->count; i++) {
		const struct fb_part *other = broadest->items[i];
		bool is_core = !(part->served & ~other->served) &&
			       other->bytes >= part->bytes / SMALLEST_CORE;

		if (!(other->served & ~part->served) || !(is_core || is_deliberate) ||
		    other->bytes < largest)
			continue;
		largest = other->bytes;
		part->evidence = is_deliberate ? FB_EVIDENCE_FOR_ITS_GPUS : FB_EVIDENCE_NARROW;
		part->about = other->heads.items[0];
	}
}

static fb_status keep_part(fatbin_set *set, struct fb_part *part, struct fatbin_error *error)
{
	struct fb_part *kept;

	part->is_optional = part->evidence != FB_EVIDENCE_NONE;
	if (!part->is_optional && part->heads.count == 1)
		return FATBIN_OK;
	if (part->heads.count == 1)
		fb_give_need(part->heads.items[0], FATBIN_NEED_OPTIONAL, part->evidence,
			     part->about);
	kept = fb_pool_alloc(&set->pool, sizeof(*kept));
	FB_TRY(fb_append(&set->parts, kept, error));
	*kept = *part;
	part->heads = (struct fb_sequence){ 0 };
	return FATBIN_OK;
}

static fb_status find(struct finder *finder, fatbin_set *set, const struct fb_scope *scope,
		      struct fb_sequence *broadest, struct fatbin_error *error)
{
	for (size_t i = 0; i < scope->members.count; i++) {
		fb_member *member = scope->members.items[i];
		bool was_met = member->api.origin == FATBIN_ORIGIN_FOUND ||
			       member->api.origin == FATBIN_ORIGIN_LOADED;

		if (was_met && member->file && !member->evidence && !member->has_importer &&
		    leads_to_code(member))
			FB_TRY(add_head(finder, member, error));
	}
	/* Outside a package nothing says that files belong together, so each stands for itself. */
	if (scope->api.name && finder->candidates.count > 1)
		FB_TRY(find_broadest(&finder->candidates, broadest, error));
	for (size_t i = 0; i < finder->candidates.count; i++) {
		if (scope->api.name)
			weigh_narrowness(finder->candidates.items[i], broadest);
		FB_TRY(keep_part(set, finder->candidates.items[i], error));
	}
	return FATBIN_OK;
}

fb_status fb_find_parts(fatbin_set *set, const struct fb_scope *scope, struct fatbin_error *error)
{
	struct fb_sequence broadest = { 0 };
	struct finder finder = { 0 };
	fb_status status = find(&finder, set, scope, &broadest, error);

	for (size_t i = 0; i < finder.candidates.count; i++)
		fb_sequence_free(&((struct fb_part *)finder.candidates.items[i])->heads);
	fb_sequence_free(&broadest);
	fb_sequence_free(&finder.candidates);
	fb_map_free(&finder.by_name);
	fb_map_free(&finder.by_family);
	fb_pool_free(&finder.pool);
	return status;
}
