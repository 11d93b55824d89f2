#define _GNU_SOURCE

#include "common/staged.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

/* The name does not grow with the final one, which may already be as long as a name can be. */
static char *next_temporary_name(const char *path)
{
	static atomic_uint serial;

	return text_of("%.*s.%s-%ld-%u.tmp", (int)(base_name(path) - path), path, program_name,
		       (long)getpid(), serial++);
}

static int open_nameless(const char *path)
{
	char *directory = text_of("%.*s.", (int)(base_name(path) - path), path);
	int fd = -1;

	/* Without privileges, such a file can be given a name through /proc only. */
	if (access(OPEN_FILES, X_OK) == 0)
		fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
	free(directory);
	return fd;
}

bool staged_open(struct staged_file *staged, const char *path)
{
	*staged = (struct staged_file){ .file = open_nameless(path), .path = copy_of(path) };
	while (staged->file < 0) {
		char *name = next_temporary_name(path);

		staged->file = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (staged->file >= 0) {
			staged->temporary = name;
			break;
		}
		free(name);
		if (errno != EEXIST) {
			staged_discard(staged);
			return false;
		}
	}
	return true;
}

static bool link_descriptor(os_file file, const char *name)
{
	char source[sizeof(OPEN_FILES) + 16];

	snprintf(source, sizeof(source), OPEN_FILES "/%d", (int)file);
	return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool publish_named(struct staged_file *staged, bool replace)
{
	int fd = (int)staged->file;

	/* Network file systems report a full disk as late as this. */
	staged->file = OS_NO_FILE;
	if (close(fd) != 0)
		return false;
	if (renameat2(AT_FDCWD, staged->temporary, AT_FDCWD, staged->path,
		      replace ? 0 : RENAME_NOREPLACE) != 0)
		return !replace && errno == EINVAL && link(staged->temporary, staged->path) == 0;
	free(staged->temporary);
	staged->temporary = NULL;
	return true;
}

static bool publish_nameless(struct staged_file *staged, bool replace)
{
	if (link_descriptor(staged->file, staged->path))
		return true;
	/* Only rename() replaces in one step, and it needs a name to start from. */
	while (replace && errno == EEXIST) {
		char *name = next_temporary_name(staged->path);

		if (link_descriptor(staged->file, name)) {
			staged->temporary = name;
			return publish_named(staged, true);
		}
		free(name);
	}
	return false;
}

bool staged_publish(struct staged_file *staged, unsigned flags)
{
	bool replace = flags & STAGED_REPLACE;
	bool published = (!(flags & STAGED_DURABLE) || fsync((int)staged->file) == 0) &&
			 (staged->temporary ? publish_named(staged, replace)
					    : publish_nameless(staged, replace));

	staged_discard(staged);
	return published;
}

void staged_discard(struct staged_file *staged)
{
	int cause = errno;

	if (staged->file >= 0)
		close((int)staged->file);
	if (staged->temporary)
		unlink(staged->temporary);
	free(staged->temporary);
	free(staged->path);
	*staged = (struct staged_file){ .file = OS_NO_FILE };
	errno = cause;
}
