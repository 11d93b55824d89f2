#define _XOPEN_SOURCE 700

#include "common/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define PROC_FILESYSTEM 0x9fa0
#define SYS_FILESYSTEM 0x62656572

char *os_error(void)
{
	char cause[128] = "unknown error";

	strerror_r(errno, cause, sizeof(cause));
	return copy_of(cause);
}

/* Reading some of these files blocks, or acts on hardware. */
static bool is_kernel_directory(const char *path)
{
	struct statfs system;

	return statfs(path, &system) == 0 &&
	       (system.f_type == PROC_FILESYSTEM || system.f_type == SYS_FILESYSTEM);
}

struct os_status os_status(const char *path)
{
	struct os_status result = { .kind = OS_SPECIAL };
	struct stat status;
	bool found = lstat(path, &status) == 0;

	result.is_link = found && S_ISLNK(status.st_mode);
	if (!found || (result.is_link && stat(path, &status) != 0)) {
		result.kind = errno == ENOENT || errno == ELOOP || errno == ENOTDIR ? OS_ABSENT
										    : OS_UNREADABLE;
		return result;
	}
	if (S_ISREG(status.st_mode))
		result.kind = OS_FILE;
	else if (S_ISDIR(status.st_mode) && !is_kernel_directory(path))
		result.kind = OS_DIRECTORY;
	snprintf(result.identity, sizeof(result.identity), "%llx:%llx",
		 (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
	return result;
}

bool os_list_directory(const char *path, struct list *names)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int cause;

	if (!directory)
		return false;
	for (errno = 0; (entry = readdir(directory)); errno = 0)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			list_add(names, copy_of(entry->d_name));
	cause = errno;
	closedir(directory);
	errno = cause;
	return !cause;
}

bool os_make_directory(const char *path)
{
	return mkdir(path, 0777) == 0;
}

void os_remove(const char *path)
{
	unlink(path);
}

char *os_real_path(const char *path)
{
	char *real = realpath(path, NULL);

	return real ? real : copy_of(path);
}

os_file os_open(const char *path, uint64_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct stat status;

	*size = fd >= 0 && fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
	return fd;
}

os_file os_standard_input(void)
{
	return STDIN_FILENO;
}

os_file os_standard_output(void)
{
	return STDOUT_FILENO;
}

os_file os_create(const char *path, bool replace)
{
	if (replace)
		os_remove(path);
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

os_file os_create_spool(void)
{
	const char *directory = getenv("TMPDIR");
	char *path = join_path(directory && *directory ? directory : "/tmp", "fatinspect-XXXXXX");
	int fd = mkstemp(path);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

/* No signal has a handler, so none of these calls is interrupted. */
int64_t os_read_at(os_file file, uint64_t offset, void *buffer, size_t size)
{
	return pread((int)file, buffer, size, (off_t)offset);
}

int64_t os_read(os_file file, void *buffer, size_t size)
{
	return read((int)file, buffer, size);
}

bool os_write(os_file file, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = write((int)file, at, size);

		if (written <= 0)
			return false;
		at += written;
		size -= (size_t)written;
	}
	return true;
}

void os_close(os_file file)
{
	close((int)file);
}
