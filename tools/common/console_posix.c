#include "common/console.h"

#include <locale.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/os.h"

void os_start(int argc, char **argv, struct list *arguments)
{
	/* libarchive converts the names of members to the locale's character set. */
	setlocale(LC_CTYPE, "C.UTF-8");
#ifdef M_MMAP_THRESHOLD
	/* Payload buffers come and go by the thousand; fresh pages for each would be slower. */
	mallopt(M_MMAP_THRESHOLD, 32 * MIB);
	mallopt(M_TRIM_THRESHOLD, 64 * MIB);
#endif
	for (int i = 0; i < argc; i++)
		list_add(arguments, copy_of(argv[i]));
}

char *os_getenv(const char *name)
{
	const char *value = getenv(name);

	return value ? copy_of(value) : NULL;
}

void os_setenv(const char *name, const char *value)
{
	if (value)
		setenv(name, value, 1);
	else
		unsetenv(name);
}

bool os_is_terminal(FILE *stream)
{
	return isatty(fileno(stream));
}

size_t console_columns(FILE *stream)
{
	struct winsize size;

	return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

FILE *console_open_file(const char *path)
{
	return fopen(path, "we");
}

void os_print(FILE *stream, const char *text, size_t size)
{
	fwrite(text, 1, size, stream);
}

void os_keep_window(void)
{
}

void os_expand_path(const char *path, struct list *paths)
{
	list_add(paths, copy_of(path));
}
