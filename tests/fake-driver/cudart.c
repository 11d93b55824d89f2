/* A stand-in for CUDA runtime 11. A unit's handle is its wrapper, and a kernel's key holds its
 * unit. */
#include <stddef.h>

#include "fake.h"

struct runtime_table {
	size_t size;
	int (*functions[6])(void **module, const void *wrapper);
};

int cuGetExportTable(const struct runtime_table **table, const void *id);

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the runtime's names. */
FAKE_API void *__cudaRegisterFatBinary(void *wrapper)
{
	return wrapper;
}

FAKE_API void __cudaRegisterFunction(void *unit, void **key)
{
	*key = unit;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

FAKE_API int cudaLaunchKernel(void *const *key)
{
	const struct runtime_table *table;
	void *module;

	cuGetExportTable(&table,
			 "\x6b\xd5\xfb\x6c\x5b\xf4\xe7\x4a\x89\x87\xd9\x39\x12\xfd\x9d\xf9");
	return table->functions[5](&module, *key);
}
