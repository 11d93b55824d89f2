/*
 * All that the tool asks of the operating system: files (files_*.c), the terminal (console_*.c),
 * and threads and processes (process_*.c). Strings are UTF-8 on Windows, and the caller frees those
 * that are returned. After a failure, os_error() says why.
 */
#ifndef FATINSPECT_OS_H
#define FATINSPECT_OS_H

#include <stdio.h>

#include "common/util.h"

char *os_error(void);

enum os_kind {
	OS_ABSENT,
	OS_UNREADABLE,
	OS_FILE,
	OS_DIRECTORY,
	OS_SPECIAL, /* a device, FIFO or socket, or a directory of the kernel's */
};

struct os_status {
	enum os_kind kind; /* of what a link leads to */
	bool is_link;
	char identity[40]; /* the same for all paths to one file */
};

struct os_status os_status(const char *path);
bool os_list_directory(const char *path, struct list *names);
bool os_make_directory(const char *path);
void os_remove(const char *path);

/* An absolute path without links, or a copy of path if there is none. */
char *os_real_path(const char *path);

/* A descriptor or HANDLE, as fatbin_open_descriptor() takes it. */
typedef intptr_t os_file;
#define OS_NO_FILE ((os_file)-1)

os_file os_open(const char *path, uint64_t *size);
os_file os_standard_input(void);
os_file os_standard_output(void);

/* Never follows a link. Fails if the file exists, unless it may be replaced. */
os_file os_create(const char *path, bool replace);

/* A file without a name, which is gone once it is closed. */
os_file os_create_spool(void);

/* These return how many bytes were read, 0 at the end, or -1. */
int64_t os_read_at(os_file file, uint64_t offset, void *buffer, size_t size);
int64_t os_read(os_file file, void *buffer, size_t size);
bool os_write(os_file file, const void *data, size_t size);
void os_close(os_file file);

/* Adds the paths that an argument stands for: more than one where no shell expands wildcards. */
void os_expand_path(const char *path, struct list *paths);

/* Prepares the process, and gives the arguments as UTF-8. */
void os_start(int argc, char **argv, struct list *arguments);
char *os_getenv(const char *name);

/* A NULL value removes the variable. */
void os_setenv(const char *name, const char *value);

bool os_is_terminal(FILE *stream);

/* Writes UTF-8, which may hold the colour codes of output.c. */
void os_print(FILE *stream, const char *text, size_t size);

/* Waits for a key if the window would close with the program, as after a drop in Explorer. */
void os_keep_window(void);

uint64_t os_milliseconds(void);
unsigned os_processors(void);

struct os_thread;

/* NULL if no thread can be started. */
struct os_thread *os_thread_start(void (*run)(void *), void *context);
void os_thread_join(struct os_thread *thread);

/* One lock is enough for the few things that workers share. */
void os_lock(void);
void os_unlock(void);

/* The "NAME=value" strings of another process. */
bool os_process_environment(uint32_t pid, struct list *variables);

/* This program again, with pipes to its standard input and output. */
struct os_child {
	intptr_t process;
	os_file input;
	os_file output;
};

bool os_child_start(const char *argument, struct os_child *child);

/* False if the child has neither written nor ended in time. */
bool os_child_wait(const struct os_child *child, uint64_t milliseconds);
void os_child_stop(struct os_child *child);

typedef void (*os_function)(void);

/* A function of the CUDA driver, or NULL. */
os_function os_driver_function(const char *name);

#endif
