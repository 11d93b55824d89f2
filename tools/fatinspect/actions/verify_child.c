/*
 * The child process of --verify. It first writes the CUresult of making a context. Then it reads
 * containers, each after its 64-bit size, and answers each with the CUresult of loading it.
 */
#include "common/os.h"
#include "actions/verify.h"

#define CUDA_NOT_INITIALIZED 3

static bool read_fully(void *buffer, size_t size)
{
	int64_t got = 1;

	for (size_t done = 0; done < size && got > 0; done += (size_t)got)
		got = os_read(os_standard_input(), (char *)buffer + done, size - done);
	return got > 0;
}

static bool answer(int32_t code)
{
	return os_write(os_standard_output(), &code, sizeof(code));
}

static int make_context(int ordinal)
{
	int (*get)(int *, int) = (int (*)(int *, int))os_driver_function("cuDeviceGet");
	int (*retain)(void **, int) =
		(int (*)(void **, int))os_driver_function("cuDevicePrimaryCtxRetain");
	int (*use)(void *) = (int (*)(void *))os_driver_function("cuCtxSetCurrent");
	void *context = NULL;
	int device = 0;
	int code = get && retain && use ? get(&device, ordinal) : CUDA_NOT_INITIALIZED;

	if (!code)
		code = retain(&context, device);
	return code ? code : use(context);
}

static void serve(void)
{
	int (*load)(void **, const void *) =
		(int (*)(void **, const void *))os_driver_function("cuModuleLoadData");
	int (*unload)(void *) = (int (*)(void *))os_driver_function("cuModuleUnload");
	bool open = load && unload;
	uint64_t size;

	while (open && read_fully(&size, sizeof(size))) {
		/* Bare PTX must end with a NUL. */
		char *container = zeroed((size_t)size + 1, 1);
		void *module = NULL;
		int code = 0;

		open = read_fully(container, (size_t)size);
		if (open)
			code = load(&module, container);
		if (open && !code)
			unload(module);
		open = open && answer(code);
		free(container);
	}
}

int run_verify_child(const char *ordinal)
{
	fatbin_machine *machine;
	int code;

	/* Load every kernel now, and neither use nor fill the user's cache of compiled PTX. */
	os_setenv("CUDA_MODULE_LOADING", "EAGER");
	os_setenv("CUDA_CACHE_DISABLE", "1");
	/* This loads and starts the driver. */
	fatbin_machine_live(NULL, &machine, NULL);
	code = make_context((int)strtol(ordinal, NULL, 10));
	if (answer(code) && !code)
		serve();
	fatbin_machine_free(machine);
	return code ? EXIT_TROUBLE : EXIT_GOOD;
}
