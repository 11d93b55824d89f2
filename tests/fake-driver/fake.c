/* The environment is read on every call, so one process can play many machines. */
#include "fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fake_gpu(int number, struct fake_gpu *gpu)
{
	const char *list = getenv("FAKE_GPUS");
	char *cc;

	for (int i = 0; list && i < number; i++) {
		list = strchr(list, ';');
		list = list ? list + 1 : NULL;
	}
	if (!list || !*list || number < 0 || number >= FAKE_MAX_GPUS)
		return false;
	*gpu = (struct fake_gpu){ 0 };
	snprintf(gpu->name, sizeof(gpu->name), "%.*s", (int)strcspn(list, ";"), list);
	cc = strrchr(gpu->name, ':');
	if (cc) {
		*cc = '\0';
		gpu->major = (int)strtol(cc + 1, &cc, 10);
		gpu->minor = *cc == '.' ? (int)strtol(cc + 1, NULL, 10) : 0;
	}
	return true;
}

int fake_number(const char *variable, int fallback)
{
	const char *value = getenv(variable);

	return value && *value ? (int)strtol(value, NULL, 10) : fallback;
}

void fake_log(const char *call)
{
	const char *path = getenv("FAKE_LOG");
	FILE *log = path ? fopen(path, "ab") : NULL;

	if (log) {
		fprintf(log, "%s\n", call);
		fclose(log);
	}
}
