#include "report/report.h"

#define BAR_WIDTH 20
#define LARGEST_KERNELS 20

static void print_image(const struct run *run, const json_t *container, size_t index)
{
	const json_t *image = json_array_get(json_object_get(container, "images"), index);
	const json_t *result;
	char sizes[2][24];
	size_t gpu;

	say("    %-14s %10s stored, %10s unpacked, %s", string_in(image, "arch"),
	    size_text(number_in(image, "stored_size"), sizes[0]),
	    size_text(number_in(image, "size"), sizes[1]), string_in(image, "compression"));
	if (string_in(image, "ptx_isa"))
		say(", PTX ISA %s", string_in(image, "ptx_isa"));
	json_array_foreach (json_object_get(container, "results"), gpu, result)
		if (json_is_integer(json_object_get(result, "image")) &&
		    number_in(result, "image") == index)
			say("  <- %u.%u",
			    DOTTED(((const struct fatbin_gpu *)run->gpus.items[gpu])->cc));
	end_line();
}

void print_containers(const struct run *run, const struct record *record)
{
	const json_t *container;
	const json_t *result;
	size_t gpu;
	size_t i;

	json_array_foreach (record->containers, i, container) {
		const char *member = string_in(container, "member");

		if (!i) {
			start_paragraph();
			say_in(BOLD, 0, record->path);
			end_line();
		}
		say("  container %llu (%s%s): %s%s%s offset %llu", (unsigned long long)i,
		    string_in(container, "role"),
		    json_is_true(json_object_get(container, "counts")) ? "" : ", does not count",
		    member ? member : "", member ? " " : "", string_in(container, "section"),
		    number_in(container, "offset"));
		json_array_foreach (json_object_get(container, "results"), gpu, result)
			if (number_in(result, "cuda_error"))
				say(", error %llu on %u.%u", number_in(result, "cuda_error"),
				    DOTTED(((const struct fatbin_gpu *)run->gpus.items[gpu])->cc));
		end_line();
		for (size_t k = 0; k < json_array_size(json_object_get(container, "images")); k++)
			print_image(run, container, k);
	}
}

static void print_kernel(const struct record *record, const struct kernel *kernel)
{
	say_verbatim("  ", 2);
	say_in(PLAIN, 0, kernel->name);
	say_verbatim(" ", 1);
	for (size_t i = 0; i < record->kernel_targets.count; i++) {
		const char *arch = record->kernel_targets.items[i];
		size_t k = 0;

		while (k < kernel->image_count && kernel->images[k].arch != arch)
			k++;
		if (k < kernel->image_count) {
			say_verbatim(" ", 1);
			say_verbatim(arch, strlen(arch));
		}
	}
	end_line();
}

static void print_missing_kernels(const struct run *run, const struct record *record, size_t gpu)
{
	unsigned long long count = 0;

	for (size_t i = 0; i < record->kernels.count; i++)
		count += ((const struct kernel *)record->kernels.items[i])->missing_on[gpu];
	if (!count)
		return;
	start_paragraph();
	say("%llu kernel%s of %s with no image for compute capability %u.%u:", count, plural(count),
	    label_of(record), DOTTED(((const struct fatbin_gpu *)run->gpus.items[gpu])->cc));
	end_line();
	for (size_t i = 0; i < record->kernels.count; i++)
		if (((const struct kernel *)record->kernels.items[i])->missing_on[gpu])
			print_kernel(record, record->kernels.items[i]);
}

void print_kernels(const struct run *run, const struct record *record)
{
	if (!has_code(record) || record->error)
		return;
	start_paragraph();
	say_in(BOLD, 0, record->path);
	say(": %llu kernel%s", (unsigned long long)record->kernels.count,
	    plural(record->kernels.count));
	end_line();
	for (size_t i = 0; i < record->kernels.count; i++)
		print_kernel(record, record->kernels.items[i]);
	for (size_t gpu = 0; gpu < run->gpus.count; gpu++)
		print_missing_kernels(run, record, gpu);
}

static int compare_by_size(const void *left, const void *right)
{
	const struct kernel *a = *(const struct kernel *const *)left;
	const struct kernel *b = *(const struct kernel *const *)right;

	if (a->code_bytes == b->code_bytes)
		return strcmp(a->name, b->name);
	return a->code_bytes < b->code_bytes ? 1 : -1;
}

void print_largest_kernels(const struct run *run)
{
	struct list kernels = { 0 };
	char size[24];

	for (size_t i = 0; i < run->records.count; i++) {
		const struct record *record = run->records.items[i];

		for (size_t k = 0; k < record->kernels.count; k++)
			list_add(&kernels, record->kernels.items[k]);
	}
	list_sort(&kernels, compare_by_size);
	start_paragraph();
	say_in(BOLD, 0, "Largest kernels, by machine code for all architectures");
	end_line();
	for (size_t i = 0; i < kernels.count && i < LARGEST_KERNELS; i++) {
		const struct kernel *kernel = kernels.items[i];

		say("  %10s  %s", size_text(kernel->code_bytes, size), kernel->name);
		end_line();
	}
	list_clear(&kernels, NULL);
}

static void append_effect(const char *effect, const json_t *ccs, char **text)
{
	const json_t *cc;
	size_t i;

	if (json_array_size(ccs))
		append(text, "%s%s", *text ? "; " : "", effect);
	json_array_foreach (ccs, i, cc)
		append(text, " %s", json_string_value(cc));
}

static void print_share(const json_t *target, unsigned long long largest, unsigned long long total)
{
	unsigned long long stored = number_in(target, "stored");
	char *effects = NULL;
	char sizes[2][24];

	append_effect("fails on", json_object_get(target, "then_fails"), &effects);
	append_effect("JIT on", json_object_get(target, "then_jit"), &effects);
	say("%-13s %6llu %10s %10s %4.0f%% %-*.*s %s", string_in(target, "arch"),
	    number_in(target, "images"), size_text(number_in(target, "unpacked"), sizes[0]),
	    size_text(stored, sizes[1]), 100.0 * (double)stored / (double)total, BAR_WIDTH,
	    (int)((stored * BAR_WIDTH + largest - 1) / largest), "####################",
	    effects ? effects : "no GPU is lost");
	end_line();
	free(effects);
}

void print_sizes(const json_t *sizes)
{
	const json_t *targets = json_object_get(sizes, "targets");
	unsigned long long largest = 1;
	const json_t *target;
	char totals[2][24];
	size_t i;

	start_paragraph();
	say("%-13s %6s %10s %10s %5s %-*s %s", "Architecture", "Images", "Unpacked", "Stored",
	    "Share", BAR_WIDTH, "", "Dropping it saves that, and");
	end_line();
	json_array_foreach (targets, i, target)
		if (number_in(target, "stored") > largest)
			largest = number_in(target, "stored");
	json_array_foreach (targets, i, target)
		print_share(target, largest, number_in(sizes, "stored"));
	say("%-20s %10s %10s", "Total", size_text(number_in(sizes, "unpacked"), totals[0]),
	    size_text(number_in(sizes, "stored"), totals[1]));
	end_line();
}
