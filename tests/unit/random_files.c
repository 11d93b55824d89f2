#include "random_files.h"

/* From NVIDIA's PTX manual and release notes: each toolkit's ISA, and its range of targets. */
static const struct toolkit {
	uint32_t version;
	uint32_t isa;
	uint32_t oldest_cc;
	uint32_t newest_cc;
} toolkits[] = {
	{ 6000, 40, 20, 35 },	{ 6050, 41, 20, 50 },	{ 7000, 42, 20, 52 },
	{ 8000, 50, 20, 62 },	{ 9000, 60, 30, 70 },	{ 9020, 62, 30, 72 },
	{ 10000, 63, 30, 75 },	{ 10020, 65, 30, 75 },	{ 11000, 70, 35, 80 },
	{ 11010, 71, 35, 86 },	{ 11040, 74, 35, 87 },	{ 11080, 78, 35, 90 },
	{ 12000, 80, 50, 90 },	{ 12040, 84, 50, 90 },	{ 12080, 87, 50, 120 },
	{ 12090, 88, 50, 121 }, { 13000, 90, 75, 121 }, { 13020, 92, 75, 121 },
};

#define FIRST_DRAWN_TOOLKIT 5

static const uint32_t ccs[] = { 35, 50, 61, 70, 75, 80, 86, 87, 89, 90, 100, 103, 120, 121 };

static const uint32_t levels[] = { 6000,  6050,	 7000,	7050,  8000,  9000,  9010,  9020,  10000,
				   10010, 10020, 11000, 11010, 11020, 11030, 11040, 11050, 11060,
				   11070, 11080, 12000, 12010, 12020, 12030, 12040, 12050, 12060,
				   12070, 12080, 12090, 13000, 13010, 13020, 13030, 13040, 13050 };

#define FIRST_DRAWN_LEVEL 10

unsigned draw(uint64_t *seed, unsigned limit)
{
	uint64_t mixed = *seed += 0x9e3779b97f4a7c15U;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
	return (unsigned)((mixed ^ mixed >> 31) % limit);
}

static const struct toolkit *find_toolkit(uint32_t version)
{
	for (size_t i = 0; i < COUNT(toolkits); i++)
		if (toolkits[i].version == version)
			return &toolkits[i];
	fail_msg("%s: no toolkit %u", current_row, version);
	return toolkits;
}

static bool knows(const struct toolkit *toolkit, const struct random_image *image)
{
	uint32_t first = image->suffix == 'f' ? 12090 : image->suffix ? 12000 : 0;

	return toolkit->oldest_cc <= image->cc && image->cc <= toolkit->newest_cc &&
	       toolkit->version >= first;
}

static void put_image(struct random_unit *unit, struct random_image image)
{
	for (size_t i = 0; i < unit->image_count; i++)
		if (unit->images[i].cc == image.cc && unit->images[i].suffix == image.suffix &&
		    unit->images[i].ptx == image.ptx)
			return;
	assert_true(unit->image_count < MAX_RANDOM_IMAGES);
	unit->images[unit->image_count++] = image;
}

static struct random_unit draw_unit(uint64_t *seed, const struct toolkit *toolkit, unsigned most)
{
	struct random_unit unit = { .zstd = toolkit->version >= 12080 && !draw(seed, 3) };

	for (unsigned wanted = 1 + draw(seed, most); wanted;) {
		struct random_image image = { .toolkit = toolkit->version };

		image.cc = ccs[draw(seed, COUNT(ccs))];
		image.ptx = !draw(seed, 4);
		if (image.cc >= 90 && !draw(seed, 3))
			image.suffix = image.cc >= 100 && draw(seed, 2) ? 'f' : 'a';
		if (!knows(toolkit, &image))
			continue;
		put_image(&unit, image);
		wanted--;
	}
	return unit;
}

struct random_file draw_file(uint64_t *seed)
{
	const struct toolkit *toolkit =
		&toolkits[FIRST_DRAWN_TOOLKIT + draw(seed, COUNT(toolkits) - FIRST_DRAWN_TOOLKIT)];
	struct random_unit usual = draw_unit(seed, toolkit, MAX_RANDOM_IMAGES - 2);
	struct random_file file = { .unit_count = draw(seed, MAX_RANDOM_UNITS + 1) };

	file.runtime = !file.unit_count || draw(seed, 4) ? toolkit->version : 0;
	file.windows = !draw(seed, 5);
	file.vendor = !file.windows && !draw(seed, 6);
	file.in_data = !draw(seed, 10);
	for (size_t i = 0; i < file.unit_count; i++) {
		if (draw(seed, 5) < 3)
			file.units[i] = usual;
		else if (i && !draw(seed, 3))
			file.units[i] = file.units[i - 1];
		else
			file.units[i] = draw_unit(seed, toolkit, 3);
	}
	return file;
}

int name_image(const struct random_image *image, char *out, size_t size)
{
	return snprintf(out, size, "%s_%u%.1s", image->ptx ? "compute" : "sm", image->cc,
			&image->suffix);
}

struct recipe recipe_of(const struct random_file *file)
{
	static char list[MAX_RANDOM_UNITS * MAX_RANDOM_IMAGES * 40];
	struct recipe recipe = { .windows = file->windows,
				 .soname = file->vendor ? "libcublas.so.12" : NULL,
				 STATIC_RUNTIME(file->runtime) };
	size_t at = 0;

	list[0] = '\0';
	for (const struct random_unit *unit = file->units; unit < file->units + file->unit_count;
	     unit++) {
		for (size_t i = 0; i < unit->image_count; i++) {
			const struct random_image *image = &unit->images[i];
			uint32_t version =
				image->ptx ? find_toolkit(image->toolkit)->isa
					   : image->toolkit / 100 + image->toolkit % 100 / 10;
			bool last = i + 1 == unit->image_count;

			at += (size_t)name_image(image, list + at, sizeof(list) - at);
			at += (size_t)snprintf(
				list + at, sizeof(list) - at, "@%u.%u%s%s %s", version / 10,
				version % 10, unit->zstd ? "+zstd" : "",
				image->toolkit >= 13000 ? "+abi8" : "", last ? "| " : "");
		}
	}
	*(file->in_data ? &recipe.data : &recipe.units) = list;
	return recipe;
}

void drop_target(struct random_file *file, const char *name)
{
	size_t units = 0;

	for (size_t i = 0; i < file->unit_count; i++) {
		struct random_unit unit = file->units[i];

		unit.image_count = 0;
		for (size_t k = 0; k < file->units[i].image_count; k++) {
			char own[32];

			name_image(&file->units[i].images[k], own, sizeof(own));
			if (strcmp(own, name) != 0)
				put_image(&unit, file->units[i].images[k]);
		}
		if (unit.image_count)
			file->units[units++] = unit;
	}
	file->unit_count = units;
}

/* Gives each unit SASS for a GPU. A toolkit of 0 stands for that of the unit. */
static void add_sass(struct random_file *file, uint32_t cc, uint32_t toolkit)
{
	for (struct random_unit *unit = file->units; unit < file->units + file->unit_count; unit++)
		put_image(unit, (struct random_image){
					.cc = cc,
					.toolkit = toolkit ? toolkit : unit->images[0].toolkit });
}

/* Builds it again, uncompressed, for those of its targets that a toolkit knows and for a GPU. */
static void rebuild_with(struct random_file *file, uint32_t toolkit, uint32_t cc)
{
	for (size_t i = 0; i < file->unit_count; i++) {
		struct random_unit unit = { 0 };

		for (size_t k = 0; k < file->units[i].image_count; k++) {
			struct random_image image = file->units[i].images[k];

			image.toolkit = toolkit;
			if (knows(find_toolkit(toolkit), &image))
				put_image(&unit, image);
		}
		file->units[i] = unit;
	}
	add_sass(file, cc, toolkit);
	file->runtime = file->runtime ? toolkit : 0;
}

void set_driver_level(struct situation *situation, uint32_t level)
{
	snprintf(situation->driver, sizeof(situation->driver), "%u.%u", level / 1000,
		 level % 1000 / 10);
}

struct situation draw_situation(uint64_t *seed)
{
	static const enum fatbin_jit modes[] = { FATBIN_JIT_FORCE, FATBIN_JIT_OFF,
						 FATBIN_JIT_NEITHER };
	struct situation situation = { .cc = ccs[draw(seed, COUNT(ccs))] };

	snprintf(situation.gpu, sizeof(situation.gpu), "%u.%u", situation.cc / 10 % 100,
		 situation.cc % 10);
	if (draw(seed, 6))
		set_driver_level(
			&situation,
			levels[FIRST_DRAWN_LEVEL + draw(seed, COUNT(levels) - FIRST_DRAWN_LEVEL)]);
	situation.jit = draw(seed, 6) ? FATBIN_JIT_AUTO : modes[draw(seed, COUNT(modes))];
	situation.flags = draw(seed, 4) ? 0 : FATBIN_CHECK_STRICT;
	return situation;
}

uint32_t level_before(uint32_t level)
{
	for (size_t i = 1; i < COUNT(levels); i++)
		if (levels[i] == level)
			return levels[i - 1];
	return 0;
}

fatbin_machine *machine_of(const struct situation *situation)
{
	return name_gpu(situation->gpu, *situation->driver ? situation->driver : NULL,
			situation->jit);
}

uint32_t causes_in(const struct fatbin_result *result)
{
	uint32_t causes = 0;

	for (size_t i = 0; result->problems[i]; i++)
		causes |= 1U << result->problems[i]->cause;
	return causes;
}

/* The first toolkit that a remedy names. */
static uint32_t toolkit_in(const char *text)
{
	char *rest;
	unsigned long major = strtoul(strstr(text, "With CUDA ") + strlen("With CUDA "), &rest, 10);

	return (uint32_t)(1000 * major + 10 * strtoul(rest + 1, NULL, 10));
}

bool apply_remedy(const struct fatbin_remedy *remedy, struct random_file *file,
		  struct situation *situation)
{
	switch (remedy->kind) {
	case FATBIN_REMEDY_DRIVER:
		snprintf(situation->driver, sizeof(situation->driver), "%s", remedy->driver);
		return true;
	case FATBIN_REMEDY_COMPAT:
		set_driver_level(situation, remedy->driver_cuda);
		return true;
	case FATBIN_REMEDY_ENVIRONMENT:
		situation->jit = FATBIN_JIT_AUTO;
		return true;
	case FATBIN_REMEDY_REBUILD:
		rebuild_with(file, toolkit_in(remedy->text), situation->cc);
		return true;
	case FATBIN_REMEDY_EDIT:
		add_sass(file, situation->cc, 0);
		return true;
	default:
		return false;
	}
}
