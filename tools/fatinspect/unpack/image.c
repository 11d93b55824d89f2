#include "unpack/image.h"

#define MAX_MANIFEST_BYTES (4 * MIB)
#define MAX_LAYER_USES 4096

/* What an entry hides in the layers below it. */
enum mark {
	HIDES_ITSELF = 's',
	HIDES_CONTENTS = 'c',
};

/* The records of one entry, and every name that the entry has through hard links. */
struct entry {
	struct list names;
	struct list records;
};

struct layer {
	char *name;
	char *alias;	  /* of another layer with the same bytes */
	json_t *document; /* if it is a manifest */
	bool unreadable;
	struct list findings;
	json_t *finding_positions; /* by name */
	uint64_t *marks;	   /* hashes, since an image has very many names */
	size_t mark_count;
};

struct image {
	const char *shown;
	struct list layers;
	json_t *positions; /* by name */
	size_t manifest_bytes;
	size_t layer_uses;
	bool described;
	void (*discard)(void *);
	struct list *records;
};

struct image *new_image(const char *shown, void (*discard)(void *))
{
	struct image *image = zeroed(1, sizeof(*image));

	image->shown = shown;
	image->discard = discard;
	image->positions = json_object();
	return image;
}

bool is_image_part(const char *name)
{
	size_t digits = strspn(name, "0123456789abcdef");

	if (digits == 64)
		return strcmp(name + digits, "/layer.tar") == 0 ||
		       starts_with(name + digits, ".tar");
	return starts_with(name, "blobs/sha") || strcmp(name, "manifest.json") == 0 ||
	       strcmp(name, "index.json") == 0 || strcmp(base_name(name), "layer.tar") == 0;
}

struct layer *add_layer(struct image *image, const char *name)
{
	struct layer *layer = zeroed(1, sizeof(*layer));

	layer->name = copy_of(name);
	layer->finding_positions = json_object();
	map_set(image->positions, name, image->layers.count);
	list_add(&image->layers, layer);
	return layer;
}

void set_layer_document(struct image *image, struct layer *layer, const void *json, size_t size)
{
	json_t *document = json_loadb(json, size, 0, NULL);

	layer->unreadable = true;
	if (image->manifest_bytes > MAX_MANIFEST_BYTES ||
	    !(json_is_array(document) || json_object_get(document, "layers") ||
	      json_object_get(document, "manifests"))) {
		json_decref(document);
		return;
	}
	image->manifest_bytes += size;
	layer->document = document;
}

void set_layer_unreadable(struct layer *layer)
{
	layer->unreadable = true;
}

void set_layer_alias(struct layer *layer, const char *target)
{
	layer->alias = copy_of(starts_with(target, "../") ? target + 3 : target);
}

/* FNV-1a, which can be extended a byte at a time along a path. */
#define EMPTY_HASH 0xcbf29ce484222325ULL

static uint64_t hash_byte(uint64_t hash, int byte)
{
	return (hash ^ (uint8_t)byte) * 0x100000001b3ULL;
}

static uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = hash_byte(hash, text[i]);
	return hash;
}

static uint64_t marked(uint64_t hash, enum mark mark)
{
	return hash_byte(hash_byte(hash, 0), (int)mark);
}

static void add_mark(struct layer *layer, uint64_t hash, enum mark mark)
{
	size_t count = layer->mark_count++;

	if (!(count & (count - 1)))
		layer->marks =
			must(realloc(layer->marks, (count ? 2 * count : 1) * sizeof(uint64_t)));
	layer->marks[count] = marked(hash, mark);
}

void note_entry(struct layer *layer, const char *name, bool is_directory, const char *hard_link)
{
	const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
	uint64_t hash = hash_text(EMPTY_HASH, name, (size_t)(last - name));
	bool whiteout = starts_with(last, ".wh.");
	size_t position;

	if (strcmp(last, ".wh..wh..opq") == 0) {
		add_mark(layer, hash, HIDES_CONTENTS);
		return;
	}
	last += whiteout ? strlen(".wh.") : 0;
	hash = hash_text(hash, last, strlen(last));
	add_mark(layer, hash, HIDES_ITSELF);
	if (!is_directory || whiteout)
		add_mark(layer, hash_byte(hash, '/'), HIDES_CONTENTS);
	if (hard_link && map_get(layer->finding_positions, hard_link, &position))
		list_add(&((struct entry *)layer->findings.items[position])->names, copy_of(name));
}

void add_findings(struct layer *layer, const char *name, struct list *records)
{
	struct entry *finding;

	if (!records->count)
		return;
	finding = zeroed(1, sizeof(*finding));
	list_add(&finding->names, copy_of(name));
	list_move(&finding->records, records);
	map_set(layer->finding_positions, name, layer->findings.count);
	list_add(&layer->findings, finding);
}

static int compare_marks(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static bool has_mark(const struct layer *layer, uint64_t hash, enum mark mark)
{
	uint64_t key = marked(hash, mark);

	return layer->mark_count &&
	       bsearch(&key, layer->marks, layer->mark_count, sizeof(key), compare_marks);
}

static bool hides(const struct layer *layer, const char *name)
{
	uint64_t hash = EMPTY_HASH;

	for (const char *c = name; *c; hash = hash_byte(hash, *c++))
		if ((c == name || c[-1] == '/') && has_mark(layer, hash, HIDES_CONTENTS))
			return true;
	return has_mark(layer, hash, HIDES_ITSELF);
}

/* Reports a finding under its first name that none of the layers from first on hides. */
static void reveal(struct image *image, struct entry *finding, const struct list *stack,
		   size_t first)
{
	size_t old_length = strlen(image->shown) + 1 + strlen(finding->names.items[0]);

	for (size_t i = 0; i < finding->names.count && finding->records.count; i++) {
		const char *name = finding->names.items[i];
		size_t above = first;

		while (above < stack->count && !hides(stack->items[above], name))
			above++;
		if (above < stack->count)
			continue;
		for (size_t k = 0; k < finding->records.count; k++) {
			struct finding *record = finding->records.items[k];
			char *path =
				text_of("%s!%s%s", image->shown, name, record->path + old_length);

			free(record->path);
			record->path = path;
		}
		list_move(image->records, &finding->records);
	}
}

static void reveal_layer(struct image *image, const struct layer *layer, const struct list *stack,
			 size_t first)
{
	for (size_t i = 0; i < layer->findings.count; i++)
		reveal(image, layer->findings.items[i], stack, first);
}

static struct layer *layer_named(const struct image *image, const char *name)
{
	struct layer *layer;
	size_t position;

	if (!name || !map_get(image->positions, name, &position))
		return NULL;
	layer = image->layers.items[position];
	if (layer->alias && map_get(image->positions, layer->alias, &position))
		return image->layers.items[position];
	return layer->alias ? NULL : layer;
}

/* An item is a path in Docker's manifest, and a descriptor with a digest in OCI's. */
static struct layer *layer_of(const struct image *image, const json_t *item)
{
	const char *digest = json_string_value(json_object_get(item, "digest"));
	char *name = digest && strchr(digest, ':') ? text_of("blobs/%s", digest) : NULL;
	struct layer *layer;

	if (name)
		*strchr(name, ':') = '/';
	layer = layer_named(image, name ? name : json_string_value(item));
	free(name);
	return layer;
}

static void apply_manifest(struct image *image, const json_t *items)
{
	struct list stack = { 0 };
	const json_t *item;
	size_t i;

	image->described |= json_is_array(items);
	json_array_foreach (items, i, item) {
		const char *type = json_string_value(json_object_get(item, "mediaType"));
		struct layer *layer = layer_of(image, item);

		if (++image->layer_uses > MAX_LAYER_USES)
			break;
		/* Attestations are listed as layers too. */
		if (type && !strstr(type, "tar"))
			continue;
		if (layer && !layer->unreadable)
			list_add(&stack, layer);
		else
			add_error(image->shown, "a layer of the image is missing or is no tar file",
				  image->records);
	}
	for (i = 0; i < stack.count; i++)
		reveal_layer(image, stack.items[i], &stack, i + 1);
	list_clear(&stack, NULL);
}

/* An index lists manifests and further indexes. Those of other platforms are often absent. */
static void apply_index(struct image *image, struct layer *index)
{
	struct list queue = { 0 };
	json_t *queued = json_object();
	const json_t *item;
	size_t k;

	list_add(&queue, index);
	for (size_t i = 0; i < queue.count; i++) {
		const json_t *document = ((struct layer *)queue.items[i])->document;

		if (i > 0)
			apply_manifest(image, json_object_get(document, "layers"));
		json_array_foreach (json_object_get(document, "manifests"), k, item) {
			struct layer *manifest = layer_of(image, item);

			if (manifest && map_add(queued, manifest->name))
				list_add(&queue, manifest);
		}
	}
	json_decref(queued);
	list_clear(&queue, NULL);
}

static void free_entry(void *item)
{
	struct entry *finding = item;

	list_clear(&finding->names, free);
	list_clear(&finding->records, free_finding);
	free(finding);
}

static void free_layer(void *item)
{
	struct layer *layer = item;

	list_clear(&layer->findings, free_entry);
	json_decref(layer->finding_positions);
	json_decref(layer->document);
	free(layer->marks);
	free(layer->alias);
	free(layer->name);
	free(layer);
}

void finish_image(struct image *image, struct list *records)
{
	const struct layer *docker = layer_named(image, "manifest.json");
	struct layer *oci = layer_named(image, "index.json");
	const json_t *item;
	size_t i;

	image->records = records;
	for (i = 0; i < image->layers.count; i++) {
		struct layer *layer = image->layers.items[i];

		if (layer->mark_count)
			qsort(layer->marks, layer->mark_count, sizeof(uint64_t), compare_marks);
	}
	json_array_foreach (docker ? docker->document : NULL, i, item)
		apply_manifest(image, json_object_get(item, "Layers"));
	if (!image->described && oci)
		apply_index(image, oci);
	if (image->layer_uses > MAX_LAYER_USES)
		add_error(image->shown, "past the limit of 4096 layers", records);
	/* Without a manifest these were ordinary nested archives, and nothing is hidden. */
	for (i = 0; !image->described && i < image->layers.count; i++)
		reveal_layer(image, image->layers.items[i], &(struct list){ 0 }, 0);
	for (i = 0; i < image->layers.count; i++) {
		const struct layer *layer = image->layers.items[i];

		for (size_t k = 0; k < layer->findings.count; k++)
			discard_findings(&((struct entry *)layer->findings.items[k])->records,
					 image->discard);
	}
	list_clear(&image->layers, free_layer);
	json_decref(image->positions);
	free(image);
}
