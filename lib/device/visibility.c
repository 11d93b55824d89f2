/* CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER, applied to NVML's list, which is in PCI order. */
#include <stdlib.h>

#include "base/bytes.h"
#include "base/os.h"
#include "device/machine.h"

/* CUDA's default order is "fastest first", by a rule that it does not publish. */
static bool order_is_known(const fatbin_machine *machine)
{
	char order[16];

	if (fb_os_getenv("CUDA_DEVICE_ORDER", order, sizeof(order)) &&
	    strcmp(order, "PCI_BUS_ID") == 0)
		return true;
	for (size_t i = 1; i < machine->gpus.count; i++)
		if (strcmp(fb_gpu_at(machine, i)->facts.name, fb_gpu_at(machine, 0)->facts.name) !=
		    0)
			return false;
	return true;
}

/* The GPU that an item of the list names, or NULL if it names none or several. */
static struct fb_gpu_facts *find(const fatbin_machine *machine, const char *item)
{
	struct fb_gpu_facts *found = NULL;
	unsigned index;

	if (fb_read_number(item, &index))
		return index < machine->gpus.count ? &fb_gpu_at(machine, index)->facts : NULL;
	for (size_t i = 0; strncmp(item, "GPU-", 4) == 0 && i < machine->gpus.count; i++) {
		if (!fb_after_prefix(fb_gpu_at(machine, i)->facts.uuid, item))
			continue;
		if (found)
			return NULL;
		found = &fb_gpu_at(machine, i)->facts;
	}
	return found;
}

static void set_hidden_ones(fatbin_machine *machine, enum fatbin_visibility visibility)
{
	for (size_t i = 0; i < machine->gpus.count; i++)
		if (fb_gpu_at(machine, i)->facts.visibility == FATBIN_GPU_HIDDEN)
			fb_gpu_at(machine, i)->facts.visibility = visibility;
}

static void apply_list(fatbin_machine *machine, char *list, bool ordered)
{
	bool uncertain = false;

	for (size_t i = 0; i < machine->gpus.count; i++)
		fb_gpu_at(machine, i)->facts.visibility = FATBIN_GPU_HIDDEN;
	for (int position = 0; list; position++) {
		char *comma = strchr(list, ',');
		struct fb_gpu_facts *gpu;
		const char *item;

		if (comma)
			*comma = '\0';
		item = fb_trim(list);
		list = comma ? comma + 1 : NULL;
		gpu = find(machine, item);
		if (strncmp(item, "MIG-", 4) == 0 || (gpu && fb_is_digit(*item) && !ordered)) {
			uncertain = true;
			continue;
		}
		/* The list ends at its first invalid item. */
		if (!gpu || gpu->visibility == FATBIN_GPU_VISIBLE)
			break;
		gpu->visibility = FATBIN_GPU_VISIBLE;
		gpu->index = position;
	}
	if (uncertain)
		set_hidden_ones(machine, FATBIN_GPU_UNCERTAIN);
}

static size_t rank(const struct fb_gpu *gpu)
{
	if (gpu->facts.visibility == FATBIN_GPU_HIDDEN)
		return SIZE_MAX;
	return gpu->facts.index < 0 ? SIZE_MAX - 1 : (size_t)gpu->facts.index;
}

/* By insertion, since GPUs without a number must keep their order. */
static void sort(fatbin_machine *machine)
{
	struct fb_gpu *gpus = machine->gpus.items;

	for (size_t i = 1; i < machine->gpus.count; i++) {
		struct fb_gpu moved = gpus[i];
		size_t at = i;

		for (; at > 0 && rank(&gpus[at - 1]) > rank(&moved); at--)
			gpus[at] = gpus[at - 1];
		gpus[at] = moved;
	}
}

void fb_apply_visibility(fatbin_machine *machine)
{
	bool ordered = order_is_known(machine);
	char list[4096];

	if (fb_os_getenv("CUDA_VISIBLE_DEVICES", list, sizeof(list))) {
		apply_list(machine, list, ordered);
		sort(machine);
		return;
	}
	for (size_t i = 0; ordered && i < machine->gpus.count; i++)
		fb_gpu_at(machine, i)->facts.index = (int)i;
}
