#define _GNU_SOURCE

#include "common/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct os_thread {
	pthread_t handle;
	void (*run)(void *);
	void *context;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t os_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

unsigned os_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
								    : 1;
}

static void *run_thread(void *argument)
{
	const struct os_thread *thread = argument;

	thread->run(thread->context);
	return NULL;
}

struct os_thread *os_thread_start(void (*run)(void *), void *context)
{
	struct os_thread *thread = zeroed(1, sizeof(*thread));

	thread->run = run;
	thread->context = context;
	if (pthread_create(&thread->handle, NULL, run_thread, thread) == 0)
		return thread;
	free(thread);
	return NULL;
}

void os_thread_join(struct os_thread *thread)
{
	pthread_join(thread->handle, NULL);
	free(thread);
}

void os_lock(void)
{
	pthread_mutex_lock(&lock);
}

void os_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

bool os_process_environment(uint32_t pid, struct list *variables)
{
	char *path = text_of("/proc/%u/environ", (unsigned)pid);
	FILE *file = fopen(path, "re");
	char *variable = NULL;
	size_t capacity = 0;

	free(path);
	if (!file)
		return false;
	while (getdelim(&variable, &capacity, '\0', file) > 0)
		list_add(variables, copy_of(variable));
	free(variable);
	fclose(file);
	return true;
}

bool os_child_start(const char *argument, struct os_child *child)
{
	char *arguments[] = { "fatinspect", (char *)argument, NULL };
	posix_spawn_file_actions_t actions;
	int input[2] = { -1, -1 };
	int output[2] = { -1, -1 };
	pid_t pid = 0;

	/* A child that crashes must not take its parent along. */
	signal(SIGPIPE, SIG_IGN);
	if (pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0 &&
	    posix_spawn_file_actions_init(&actions) == 0) {
		if (posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO) != 0 ||
		    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) != 0 ||
		    posix_spawn(&pid, "/proc/self/exe", &actions, NULL, arguments, environ) != 0)
			pid = 0;
		posix_spawn_file_actions_destroy(&actions);
	}
	close(input[0]);
	close(output[1]);
	*child = (struct os_child){ pid, input[1], output[0] };
	if (!pid)
		os_child_stop(child);
	return pid != 0;
}

bool os_child_wait(const struct os_child *child, uint64_t milliseconds)
{
	struct pollfd output = { .fd = (int)child->output, .events = POLLIN };

	return poll(&output, 1, milliseconds < INT_MAX ? (int)milliseconds : INT_MAX) > 0;
}

void os_child_stop(struct os_child *child)
{
	os_close(child->input);
	os_close(child->output);
	if (child->process) {
		kill((pid_t)child->process, SIGKILL);
		waitpid((pid_t)child->process, NULL, 0);
	}
	child->process = 0;
}

os_function os_driver_function(const char *name)
{
	/* The library has loaded the driver already, from wherever it lies. */
	void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
	void *symbol = driver ? dlsym(driver, name) : NULL;
	os_function function;

	memcpy(&function, &symbol, sizeof(function));
	return function;
}
