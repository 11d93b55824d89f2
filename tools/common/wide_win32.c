#include "common/wide_win32.h"

wchar_t *to_wide(const char *text)
{
	int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
	wchar_t *wide = zeroed((size_t)length, sizeof(*wide));

	MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
	return wide;
}

char *to_utf8(const wchar_t *wide)
{
	int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
	char *text = zeroed((size_t)size, 1);

	WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
	return text;
}

char *os_real_path(const char *path)
{
	wchar_t *wide = to_wide(path);
	DWORD length = GetFullPathNameW(wide, 0, NULL, NULL);
	wchar_t *full = zeroed((size_t)length + 1, sizeof(*full));
	char *real = GetFullPathNameW(wide, length, full, NULL) ? to_utf8(full) : copy_of(path);

	free(full);
	free(wide);
	return real;
}

wchar_t *to_long_path(const char *path)
{
	char *full = os_real_path(path);
	char *marked = !starts_with(full, "\\\\")	  ? text_of("\\\\?\\%s", full)
		       : full[2] != '?' && full[2] != '.' ? text_of("\\\\?\\UNC%s", full + 1)
							  : copy_of(full);
	wchar_t *wide = to_wide(marked);

	free(marked);
	free(full);
	return wide;
}
