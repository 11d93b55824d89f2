/* Runs every target on the named files, without libFuzzer. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "answer.h"
#include "load.h"
#include "targets.h"

static char culprit[4096];

static void name_culprit(int number)
{
	if (write(STDERR_FILENO, culprit, strlen(culprit)) < 0)
		_exit(128 + number);
}

int main(int argc, char **argv)
{
	REQUIRE(argc > 1);
	sigaction(SIGABRT, &(struct sigaction){ .sa_handler = name_culprit }, NULL);
	for (int i = 1; i < argc; i++) {
		size_t size;
		uint8_t *data = load_file(argv[i], &size);

		for (const struct target *target = targets; target->name; target++) {
			snprintf(culprit, sizeof(culprit), "in target %s, on %s\n", target->name,
				 argv[i]);
			target->run(data, size);
		}
		free(data);
	}
	printf("replayed %d inputs\n", argc - 1);
	return 0;
}
