#include "common/wide_win32.h"

#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LARGEST_TRANSFER (16 * MIB)

char *os_error(void)
{
	wchar_t text[256] = L"unknown error";
	DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
				      NULL, GetLastError(), 0, text, COUNT(text), NULL);

	while (length && wcschr(L"\r\n. ", text[length - 1]))
		text[--length] = L'\0';
	return to_utf8(text);
}

static HANDLE open_path(const char *path, DWORD access, DWORD creation, DWORD flags)
{
	wchar_t *wide = to_long_path(path);
	HANDLE handle = CreateFileW(wide, access, SHARE_ALL, NULL, creation, flags, NULL);
	DWORD cause = GetLastError();

	free(wide);
	SetLastError(cause);
	return handle;
}

struct os_status os_status(const char *path)
{
	struct os_status result = { .kind = OS_SPECIAL };
	wchar_t *wide = to_long_path(path);
	DWORD attributes = GetFileAttributesW(wide);
	BY_HANDLE_FILE_INFORMATION info;
	HANDLE handle;

	free(wide);
	result.is_link =
		attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
	handle = open_path(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
	if (handle == INVALID_HANDLE_VALUE) {
		result.kind = GetLastError() == ERROR_ACCESS_DENIED ||
					      GetLastError() == ERROR_SHARING_VIOLATION
				      ? OS_UNREADABLE
				      : OS_ABSENT;
		return result;
	}
	if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &info)) {
		result.kind =
			info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_DIRECTORY : OS_FILE;
		/* Some network drives give every file the same index. */
		snprintf(result.identity, sizeof(result.identity), "%lx:%lx%08lx:%lx",
			 info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow,
			 info.nFileSizeLow ^ info.ftLastWriteTime.dwLowDateTime);
	}
	CloseHandle(handle);
	return result;
}

bool os_list_directory(const char *path, struct list *names)
{
	char *pattern = join_path(path, "*");
	wchar_t *wide = to_long_path(pattern);
	WIN32_FIND_DATAW entry;
	HANDLE search = FindFirstFileW(wide, &entry);
	DWORD cause = GetLastError();

	free(wide);
	free(pattern);
	SetLastError(cause);
	if (search == INVALID_HANDLE_VALUE)
		return cause == ERROR_FILE_NOT_FOUND;
	do {
		if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
			list_add(names, to_utf8(entry.cFileName));
	} while (FindNextFileW(search, &entry));
	FindClose(search);
	return true;
}

bool os_make_directory(const char *path)
{
	wchar_t *wide = to_long_path(path);
	bool made = CreateDirectoryW(wide, NULL);

	free(wide);
	return made;
}

void os_remove(const char *path)
{
	wchar_t *wide = to_long_path(path);

	DeleteFileW(wide);
	free(wide);
}

os_file os_open(const char *path, uint64_t *size)
{
	HANDLE handle = open_path(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
	LARGE_INTEGER length;

	*size = handle != INVALID_HANDLE_VALUE && GetFileSizeEx(handle, &length)
			? (uint64_t)length.QuadPart
			: 0;
	return (os_file)handle;
}

os_file os_standard_input(void)
{
	return (os_file)GetStdHandle(STD_INPUT_HANDLE);
}

os_file os_standard_output(void)
{
	return (os_file)GetStdHandle(STD_OUTPUT_HANDLE);
}

os_file os_create(const char *path, bool replace)
{
	if (replace)
		os_remove(path);
	return (os_file)open_path(path, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT);
}

os_file os_create_spool(void)
{
	wchar_t directory[MAX_PATH + 1];
	wchar_t path[MAX_PATH];

	if (!GetTempPathW(COUNT(directory), directory) ||
	    !GetTempFileNameW(directory, L"fat", 0, path))
		return OS_NO_FILE;
	return (os_file)CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
				    FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
}

static DWORD transfer_size(size_t size)
{
	return (DWORD)(size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER);
}

static int64_t read_some(os_file file, void *buffer, size_t size, OVERLAPPED *position)
{
	DWORD count = 0;

	if (ReadFile((HANDLE)file, buffer, transfer_size(size), &count, position))
		return count;
	return GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE ? 0 : -1;
}

int64_t os_read_at(os_file file, uint64_t offset, void *buffer, size_t size)
{
	OVERLAPPED position = { .Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32) };

	return read_some(file, buffer, size, &position);
}

int64_t os_read(os_file file, void *buffer, size_t size)
{
	return read_some(file, buffer, size, NULL);
}

bool os_write(os_file file, const void *data, size_t size)
{
	DWORD written;

	for (const char *at = data; size; at += written, size -= written)
		if (!WriteFile((HANDLE)file, at, transfer_size(size), &written, NULL) || !written)
			return false;
	return true;
}

void os_close(os_file file)
{
	CloseHandle((HANDLE)file);
}
