/* A copy of a directory, as cp -a makes it, in which the files with GPU code are edited. */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"
#include "common/os.h"
#include "common/output.h"
#include "record.h"
#include "run.h"
#include "scratch.h"

struct item {
	struct stat status;
	bool rewritten;
	char path[]; /* below the root, which is "." */
};

struct copy {
	const struct request *request;
	const char *input;
	int from;
	int to;		   /* -1 in a dry run */
	struct list items; /* a directory comes before what it holds */
	json_t *first_links;
	struct list changed;
	struct outcome *outcome;
};

static char *shown_path(const struct copy *copy, const char *path)
{
	return strcmp(path, ".") == 0 ? copy_of(copy->input) : join_path(copy->input, path);
}

static bool cannot(const struct copy *copy, const char *path, const char *step)
{
	int cause = errno;
	char *shown = shown_path(copy, path);

	errno = cause;
	give_up_on_errno(&copy->outcome->trouble, shown, step);
	free(shown);
	return false;
}

static bool add_item(struct copy *copy, const char *path)
{
	struct item *item = zeroed(1, sizeof(*item) + strlen(path) + 1);

	memcpy(item->path, path, strlen(path) + 1);
	list_add(&copy->items, item);
	return fstatat(copy->from, path, &item->status, AT_SYMLINK_NOFOLLOW) == 0 ||
	       cannot(copy, path, "read");
}

static bool add_content(struct copy *copy, const char *directory)
{
	char *whole = shown_path(copy, directory);
	struct list names = { 0 };
	bool good = os_list_directory(whole, &names) || cannot(copy, directory, "read");

	list_sort(&names, compare_strings);
	for (size_t i = 0; good && i < names.count; i++) {
		char *path = text_of("%s/%s", directory, (char *)names.items[i]);

		good = add_item(copy, starts_with(path, "./") ? path + 2 : path);
		free(path);
	}
	list_clear(&names, free);
	free(whole);
	return good;
}

static bool list_items(struct copy *copy)
{
	bool good = add_item(copy, ".");

	for (size_t i = 0; good && i < copy->items.count; i++) {
		const struct item *item = copy->items.items[i];

		good = !S_ISDIR(item->status.st_mode) || add_content(copy, item->path);
	}
	return good;
}

/* Python trusts its compiled files only while their sources keep their times. */
static bool copy_attributes(const struct copy *copy, const struct item *item)
{
	const struct stat *status = &item->status;
	struct timespec times[] = { status->st_atim, status->st_mtim };
	bool same_owner = fchownat(copy->to, item->path, status->st_uid, status->st_gid,
				   AT_SYMLINK_NOFOLLOW) == 0;

	return (S_ISLNK(status->st_mode) ||
		fchmodat(copy->to, item->path, status->st_mode & (same_owner ? 07777 : 01777), 0) ==
			0) &&
	       utimensat(copy->to, item->path, times, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool edit_or_copy(const struct copy *copy, struct item *item, int input, int output)
{
	struct file_report *report =
		file_report_new(shown_path(copy, item->path), (uint64_t)item->status.st_size);
	bool good = edit_member(copy->request, item->path, input, output, report,
				&copy->outcome->trouble) &&
		    (report->rewritten || output < 0 ||
		     copy_extent((struct extent){ input, 0, report->size }, output, 0) ||
		     cannot(copy, item->path, "write its copy"));

	item->rewritten = report->rewritten;
	account_for(copy->outcome, report);
	return good;
}

static bool copy_file(const struct copy *copy, struct item *item)
{
	int input = openat(copy->from, item->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	int output = -1;
	bool good = input >= 0 || cannot(copy, item->path, "open");

	if (good && copy->to >= 0) {
		output = openat(copy->to, item->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		good = output >= 0;
	}
	good = good && edit_or_copy(copy, item, input, output);
	if (output >= 0 && close(output) != 0)
		good = false;
	if (input >= 0)
		close(input);
	return good;
}

/* The earlier item that is the same file, or NULL. */
static const struct item *find_hard_link(const struct copy *copy, size_t index)
{
	const struct stat *status = &((struct item *)copy->items.items[index])->status;
	char identity[40];
	size_t first;

	if (status->st_nlink < 2)
		return NULL;
	snprintf(identity, sizeof(identity), "%llx:%llx", (unsigned long long)status->st_dev,
		 (unsigned long long)status->st_ino);
	if (map_get(copy->first_links, identity, &first))
		return copy->items.items[first];
	map_set(copy->first_links, identity, index);
	return NULL;
}

static bool copy_symbolic_link(const struct copy *copy, const char *path)
{
	char target[PATH_MAX + 1] = "";

	return readlinkat(copy->from, path, target, PATH_MAX) > 0 &&
	       symlinkat(target, copy->to, path) == 0;
}

static bool copy_item(struct copy *copy, size_t index)
{
	struct item *item = copy->items.items[index];
	mode_t mode = item->status.st_mode;
	const struct item *first = S_ISREG(mode) ? find_hard_link(copy, index) : NULL;

	if (S_ISREG(mode) && !first)
		return copy_file(copy, item);
	if (copy->to < 0)
		return true;
	if (first) {
		item->rewritten = first->rewritten;
		return linkat(copy->to, first->path, copy->to, item->path, 0) == 0;
	}
	if (S_ISDIR(mode))
		return mkdirat(copy->to, item->path, S_IRWXU) == 0;
	if (S_ISLNK(mode))
		return copy_symbolic_link(copy, item->path);
	return mknodat(copy->to, item->path, mode, item->status.st_rdev) == 0;
}

static bool copy_items(struct copy *copy)
{
	for (size_t i = 1; i < copy->items.count; i++) {
		struct item *item = copy->items.items[i];

		show_progress("%zu of %zu files", i, copy->items.count);
		if (!copy_item(copy, i))
			return cannot(copy, item->path, "write its copy");
		if (item->rewritten)
			list_add(&copy->changed, item->path);
	}
	return true;
}

/* A directory gets its time and permissions after all that it holds. */
static bool finish_items(const struct copy *copy, const char *root)
{
	for (size_t i = copy->items.count; i-- > 0;) {
		const struct item *item = copy->items.items[i];

		if (copy->changed.count && S_ISREG(item->status.st_mode) && is_record(item->path) &&
		    !update_record(root, item->path, &copy->changed, false,
				   &copy->outcome->trouble))
			return false;
		if (!copy_attributes(copy, item))
			return cannot(copy, item->path, "write its copy");
	}
	return true;
}

static bool write_copy(struct copy *copy, const char *output)
{
	struct trouble *trouble = &copy->outcome->trouble;
	char *parent = directory_of(output);
	struct scratch staged;

	if (scratch_make(&staged, parent, trouble)) {
		struct product product = { staged.path, -1, copy->input };

		copy->to = open(staged.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		/* rename() replaces an empty directory and no other. */
		if (copy->to < 0 ||
		    (copy_items(copy) && finish_items(copy, staged.path) &&
		     judge_output(&copy->outcome->answers, copy->request, product, trouble) &&
		     rename(staged.path, output) != 0))
			give_up_on_errno(trouble, output, "write");
		if (copy->to >= 0)
			close(copy->to);
		scratch_remove(&staged);
	}
	free(parent);
	return !trouble->text;
}

bool edit_directory(const struct request *request, const char *input, const char *output,
		    struct outcome *outcome)
{
	struct copy copy = { .request = request, .input = input, .to = -1, .outcome = outcome };
	struct product product = { input, -1, input };

	copy.from = open(input, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (copy.from < 0)
		return give_up_on_errno(&outcome->trouble, input, "open");
	copy.first_links = must(json_object());
	if (list_items(&copy) &&
	    judge_input(&outcome->answers, request, product, &outcome->trouble)) {
		if (output)
			write_copy(&copy, output);
		else
			copy_items(&copy);
	}
	list_clear(&copy.changed, NULL);
	list_clear(&copy.items, free);
	json_decref(copy.first_links);
	close(copy.from);
	return !outcome->trouble.text;
}
