/* The answers about inputs that are text: target lists, GPU names and machine descriptions. */
#include <string.h>

#include "answer.h"

void add_targets(struct answer *answer, const fatbin_targets *targets)
{
	const struct fatbin_target *previous = NULL;
	const struct fatbin_target *target;

	for (size_t i = 0; (target = fatbin_targets_get(targets, i)); i++, previous = target) {
		add_text(answer, target->name);
		if (!previous)
			continue;
		REQUIRE(strcmp(previous->name, target->name) != 0);
		REQUIRE(target->code != FATBIN_CODE_SASS || previous->code == FATBIN_CODE_SASS);
		REQUIRE(target->code != previous->code || target->code == FATBIN_CODE_OTHER ||
			previous->cc <= target->cc);
	}
}

struct answer ask_list(const char *text)
{
	struct answer answer = { 0 };
	struct fatbin_error error;
	fatbin_targets *targets;

	if (succeeded(&answer, fatbin_targets_parse(text, &targets, &error), &error))
		add_targets(&answer, targets);
	REQUIRE(!targets == (answer.failures != 0));
	fatbin_targets_free(targets);
	return answer;
}

void add_gpu(struct answer *answer, const struct fatbin_gpu *gpu)
{
	REQUIRE(gpu->name && gpu->cc);
	REQUIRE(gpu->jit >= FATBIN_JIT_AUTO && gpu->jit <= FATBIN_JIT_NEITHER);
	add_text(answer, gpu->name);
	add_text(answer, gpu->architecture);
	add_text(answer, gpu->uuid);
	add_text(answer, gpu->driver_version);
	add_number(answer, gpu->cc);
	add_number(answer, gpu->driver_cuda);
	add_number(answer, (uint64_t)gpu->index);
}

static struct answer take_machine(enum fatbin_status status, fatbin_machine **machine,
				  const struct fatbin_error *error)
{
	struct answer answer = { 0 };
	const struct fatbin_gpu *gpu;
	const char *note;

	REQUIRE(!*machine == (status != FATBIN_OK));
	if (succeeded(&answer, status, error)) {
		for (size_t i = 0; (gpu = fatbin_machine_gpu(*machine, i)); i++)
			add_gpu(&answer, gpu);
		for (size_t i = 0; (note = fatbin_machine_note(*machine, i)); i++)
			add_text(&answer, note);
	}
	fatbin_machine_free(*machine);
	return answer;
}

struct answer ask_description(const void *text, size_t size, const char *driver)
{
	struct fatbin_machine_options options = { .size = sizeof(options), .driver = driver };
	struct fatbin_error error;
	fatbin_machine *machine;

	return take_machine(fatbin_machine_parse(text, size, &options, &machine, &error), &machine,
			    &error);
}

struct answer ask_gpu_name(const char *name, const char *driver)
{
	struct fatbin_machine_options options = { .size = sizeof(options), .driver = driver };
	struct fatbin_error error;
	fatbin_machine *machine;

	return take_machine(fatbin_machine_named(name, &options, &machine, &error), &machine,
			    &error);
}
