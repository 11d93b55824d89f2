#include "random_sets.h"

#include <sys/stat.h>

#define LISTING "kit-1.0.dist-info/RECORD"

static const char *const program_names[] = { "app", "libengine.so", "libkernels.so" };

/* The names are those by which a set tells alternatives, optional parts and data. */
static const char *const package_names[] = {
	"kit/_core.so",		  "kit/_extra.so",	    "kit/_attention_hopper.so",
	"kit/libquant_cuda11.so", "kit/libquant_cuda12.so", "kit/tests/_sample.so",
};

/* Most files of a product come from one build, so that it often loads as a whole. */
static struct random_file draw_member(uint64_t *seed, const struct random_file *usual)
{
	struct random_file file = draw(seed, 2) ? *usual : draw_file(seed);

	file.windows = file.vendor = false;
	if (file.unit_count && draw(seed, 3))
		file.unit_count = 1;
	return file;
}

struct random_set draw_set(uint64_t *seed)
{
	struct random_set product = { .shape = (enum shape)draw(seed, SHAPES) };
	bool is_program = product.shape == SHAPE_PROGRAM;
	size_t names = is_program ? 2 + draw(seed, 2) : COUNT(package_names);
	struct random_file usual = draw_file(seed);

	for (size_t i = 0; i < names; i++)
		if (is_program || !i || draw(seed, 2))
			product.members[product.count++] = (struct random_member){
				(is_program ? program_names : package_names)[i],
				draw_member(seed, &usual)
			};
	/* The commonest layout of all: a program with a runtime and no kernels. */
	if (is_program && draw(seed, 3))
		product.members[0].file.unit_count = 0;
	return product;
}

static const char *path_below(const char *directory, const char *name)
{
	static char path[512];

	snprintf(path, sizeof(path), SCRATCH "%s/%s", directory, name);
	return path;
}

static void clear_directory(const char *directory)
{
	static const char *const below[] = { "", "kit", "kit/tests", "kit-1.0.dist-info" };

	for (size_t i = 0; i < COUNT(below); i++)
		mkdir(path_below(directory, below[i]), 0777);
	for (size_t i = 0; i < COUNT(program_names); i++)
		remove(path_below(directory, program_names[i]));
	for (size_t i = 0; i < COUNT(package_names); i++)
		remove(path_below(directory, package_names[i]));
	remove(path_below(directory, LISTING));
}

static void write_bytes(const char *path, const void *bytes, size_t size)
{
	FILE *stream = fopen(path, "ab");

	assert_non_null(stream);
	EXPECT_EQ(fwrite(bytes, 1, size, stream), size);
	EXPECT_EQ(fclose(stream), 0);
}

fatbin_set *write_set(const struct random_set *product, const char *directory)
{
	bool is_program = product->shape == SHAPE_PROGRAM;
	static struct blob blob;
	fatbin_set *set;

	clear_directory(directory);
	for (size_t i = 0; i < product->count; i++) {
		const struct random_member *member = &product->members[i];
		struct recipe recipe = recipe_of(&member->file);
		char line[64];

		recipe.needs = is_program && i + 1 < product->count ? member[1].name : NULL;
		recipe.runpath = "$ORIGIN";
		build_host(&recipe, &blob);
		write_bytes(path_below(directory, member->name), blob.bytes, blob.size);
		snprintf(line, sizeof(line), "%s,,\n", member->name);
		if (product->shape == SHAPE_PACKAGE)
			write_bytes(path_below(directory, LISTING), line, strlen(line));
	}
	EXPECT_OK(fatbin_set_new(NULL, &set, &last_error));
	EXPECT_OK(fatbin_set_add_path(set, path_below(directory, is_program ? "app" : ""),
				      &last_error));
	EXPECT_OK(fatbin_set_read(set, &last_error));
	return set;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

size_t place_of(const struct random_set *product, const struct fatbin_member *member)
{
	size_t place = 0;

	while (place < product->count && !ends_with(member->path, product->members[place].name))
		place++;
	EXPECT(place < product->count);
	return place;
}

void print_set(const struct random_set *product)
{
	for (size_t i = 0; i < product->count; i++) {
		const struct random_file *file = &product->members[i].file;
		struct recipe recipe = recipe_of(file);

		print_error("%s: runtime %u, %s%s\n", product->members[i].name, file->runtime,
			    recipe.data ? "in data " : "",
			    recipe.data ? recipe.data : recipe.units);
	}
}
