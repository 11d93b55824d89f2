/* Opens each file below a directory and reads 4 KiB: the least that a look at all of them costs. */
#define _DEFAULT_SOURCE

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	FTS *tree =
		argc > 1 ? fts_open(argv + 1, FTS_PHYSICAL | FTS_NOSTAT | FTS_NOCHDIR, NULL) : NULL;
	const FTSENT *entry;
	char start[4096];
	long files = 0;

	while (tree && (entry = fts_read(tree))) {
		int fd = entry->fts_info == FTS_NSOK || entry->fts_info == FTS_F
				 ? open(entry->fts_accpath, O_RDONLY | O_NONBLOCK)
				 : -1;

		if (fd < 0)
			continue;
		files += read(fd, start, sizeof(start)) >= 0;
		close(fd);
	}
	if (tree)
		fts_close(tree);
	printf("%ld files\n", files);
	return !files;
}
