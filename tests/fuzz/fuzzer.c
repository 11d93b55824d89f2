/* libFuzzer's entry. FUZZ_TARGET in the environment names the target. */
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct target *target;

	if (!target) {
		const char *name = getenv("FUZZ_TARGET");

		for (target = targets; name && target->name && strcmp(target->name, name) != 0;)
			target++;
		REQUIRE(name && target->name);
	}
	target->run(data, size);
	return 0;
}
