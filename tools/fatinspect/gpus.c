/* Which GPUs a run judges against. */
#include "common/os.h"
#include "run.h"

/* One more byte than the library takes, so that it is the one to refuse. */
#define LONGEST_DESCRIPTION (4 * MIB + 1)

static void adopt(struct run *run, fatbin_machine *machine, struct list *visible)
{
	const struct fatbin_gpu *gpu;

	list_add(&run->machines, machine);
	for (size_t i = 0; (gpu = fatbin_machine_gpu(machine, i)); i++)
		list_add(gpu->visibility == FATBIN_GPU_HIDDEN ? &run->hidden : visible,
			 (void *)gpu);
}

static fatbin_machine *read_machine(const char *path, const struct fatbin_machine_options *options)
{
	bool piped = strcmp(path, "-") == 0;
	uint64_t ignored;
	os_file file = piped ? os_standard_input() : os_open(path, &ignored);
	char *text = must(malloc(LONGEST_DESCRIPTION));
	int64_t got = file == OS_NO_FILE ? -1 : 1;
	struct fatbin_error error;
	fatbin_machine *machine;
	size_t size = 0;

	for (; got > 0 && size < LONGEST_DESCRIPTION; size += (size_t)got)
		got = os_read(file, text + size, LONGEST_DESCRIPTION - size);
	if (got < 0)
		die("%s: cannot read: %s", path, os_error());
	if (!piped)
		os_close(file);
	if (fatbin_machine_parse(text, size, options, &machine, &error))
		die("%s: %s", path, error.text);
	free(text);
	return machine;
}

static fatbin_machine *name_machine(const char *name, const struct fatbin_machine_options *options)
{
	struct fatbin_error error;
	fatbin_machine *machine;

	if (fatbin_machine_named(name, options, &machine, &error))
		die("%s", error.text);
	return machine;
}

/* The driver reads these itself, so taking them over gives exactly what the process sees. */
static void take_environment(uint32_t pid)
{
	static const char *const names[] = { "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
					     "CUDA_FORCE_PTX_JIT",   "CUDA_FORCE_JIT",
					     "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT" };
	struct list variables = { 0 };

	/* A process that cannot be read is reported when its modules are asked for. */
	if (!os_process_environment(pid, &variables))
		return;
	for (size_t i = 0; i < COUNT(names); i++) {
		size_t length = strlen(names[i]);
		const char *value = NULL;

		for (size_t k = variables.count; k-- > 0;) {
			const char *variable = variables.items[k];

			if (starts_with(variable, names[i]) && variable[length] == '=')
				value = variable + length + 1;
		}
		os_setenv(names[i], value);
	}
	list_clear(&variables, free);
}

static void add_live(struct run *run, const struct fatbin_machine_options *options)
{
	struct fatbin_error error;
	fatbin_machine *machine;
	const char *sentence;

	if (fatbin_machine_live(options, &machine, &error))
		die("%s", error.text);
	adopt(run, machine, &run->gpus);
	if (fatbin_machine_trouble(machine, &sentence))
		run->notice = sentence;
	if (run->notice && run->options->verify)
		die("--verify needs a GPU. %s", sentence);
}

/* What these options report, and their exit status, does not depend on the machine they run on. */
static bool wants_live(const struct options *options)
{
	return options->verify ||
	       !(has_gate(options) || options->diff || options->extract || options->sizes);
}

void choose_gpus(struct run *run)
{
	const struct options *options = run->options;
	struct fatbin_machine_options machine = { .size = sizeof(machine),
						  .driver = options->driver,
						  .jit = options->jit };
	bool named = options->gpu_sources.count > 0;

	if (options->pid) {
		take_environment(options->pid);
		if (!machine.jit)
			machine.jit = FATBIN_JIT_ENVIRONMENT;
	}
	for (size_t i = 0; i < options->gpu_sources.count; i++) {
		const struct gpu_source *source = options->gpu_sources.items[i];

		adopt(run, (source->is_file ? read_machine : name_machine)(source->text, &machine),
		      &run->gpus);
	}
	if (!named && wants_live(options))
		add_live(run, &machine);
	if (!options->sizes && !options->diff && (run->gpus.count || has_gate(options)))
		return;
	for (size_t i = 0; named && i < run->gpus.count; i++)
		list_add(&run->range, run->gpus.items[i]);
	if (!named)
		adopt(run, name_machine(NULL, &machine), &run->range);
}
