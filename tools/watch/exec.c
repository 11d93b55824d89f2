/* A static or setuid program writes no record of its own, so its parent does. */
#include "watch/watch.h"

static void before_exec(const struct call *call)
{
	const char *path = call->arguments[call->function->subject];

	if (path)
		write_path(RECORD_EXEC, path);
}

static const struct watched_function libc_functions[] = {
	{ "execv", .before = before_exec },
	{ "execve", .before = before_exec },
	{ "execvp", .before = before_exec },
	{ "execvpe", .before = before_exec },
	{ "posix_spawn", .before = before_exec, .subject = 1 },
	{ "posix_spawnp", .before = before_exec, .subject = 1 },
};

const struct watched_function *libc_function(const char *name)
{
	return find_watched(libc_functions, COUNT(libc_functions), name);
}
