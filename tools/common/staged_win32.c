#include "common/staged.h"

#include <stdatomic.h>
#include <wchar.h>

#include "common/wide_win32.h"

/* A file so marked goes with its last handle, also when the process is killed. */
static bool mark_for_deletion(os_file file, bool wanted)
{
	FILE_DISPOSITION_INFO disposition = { wanted };

	return SetFileInformationByHandle((HANDLE)file, FileDispositionInfo, &disposition,
					  sizeof(disposition));
}

static DWORD create_temporary(struct staged_file *staged)
{
	static atomic_uint serial;
	const char *path = staged->path;
	wchar_t *wide;
	DWORD cause;

	free(staged->temporary);
	staged->temporary = text_of("%.*s.%s-%lu-%u.tmp", (int)(base_name(path) - path), path,
				    program_name, GetCurrentProcessId(), serial++);
	wide = to_long_path(staged->temporary);
	staged->file = (os_file)CreateFileW(wide, GENERIC_READ | GENERIC_WRITE | DELETE, 0, NULL,
					    CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
	cause = staged->file == OS_NO_FILE ? GetLastError() : ERROR_SUCCESS;
	free(wide);
	return cause;
}

bool staged_open(struct staged_file *staged, const char *path)
{
	DWORD cause;

	*staged = (struct staged_file){ .path = copy_of(path) };
	do
		cause = create_temporary(staged);
	while (cause == ERROR_FILE_EXISTS);
	if (cause != ERROR_SUCCESS) {
		SetLastError(cause);
		staged_discard(staged);
		return false;
	}
	mark_for_deletion(staged->file, true);
	return true;
}

static bool give_name(os_file file, const char *path, bool replace)
{
	wchar_t *wide = to_long_path(path);
	size_t bytes = wcslen(wide) * sizeof(*wide);
	FILE_RENAME_INFO *info = zeroed(1, sizeof(*info) + bytes);
	bool named;
	DWORD cause;

	info->ReplaceIfExists = replace;
	info->FileNameLength = (DWORD)bytes;
	memcpy((char *)info + offsetof(FILE_RENAME_INFO, FileName), wide, bytes);
	named = SetFileInformationByHandle((HANDLE)file, FileRenameInfo, info,
					   (DWORD)(sizeof(*info) + bytes));
	cause = GetLastError();
	free(info);
	free(wide);
	SetLastError(cause);
	return named;
}

bool staged_publish(struct staged_file *staged, unsigned flags)
{
	bool published = (!(flags & STAGED_DURABLE) || FlushFileBuffers((HANDLE)staged->file)) &&
			 mark_for_deletion(staged->file, false) &&
			 give_name(staged->file, staged->path, flags & STAGED_REPLACE);

	if (published) {
		os_close(staged->file);
		staged->file = OS_NO_FILE;
	}
	staged_discard(staged);
	return published;
}

void staged_discard(struct staged_file *staged)
{
	DWORD cause = GetLastError();

	if (staged->file != OS_NO_FILE) {
		mark_for_deletion(staged->file, true);
		os_close(staged->file);
	}
	free(staged->temporary);
	free(staged->path);
	*staged = (struct staged_file){ .file = OS_NO_FILE };
	SetLastError(cause);
}
