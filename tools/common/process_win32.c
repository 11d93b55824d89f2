#include "common/wide_win32.h"

#include <process.h>
#include <wchar.h>
#include <winternl.h>

/* Where a 64-bit process keeps its environment. Undocumented, and the same since Windows XP. */
#define PEB_PARAMETERS 0x20
#define PARAMETERS_ENVIRONMENT 0x80
#define PAGE 4096
#define MAX_ENVIRONMENT (4 * MIB)

struct os_thread {
	HANDLE handle;
	void (*run)(void *);
	void *context;
};

static SRWLOCK lock = SRWLOCK_INIT;

uint64_t os_milliseconds(void)
{
	return GetTickCount64();
}

unsigned os_processors(void)
{
	SYSTEM_INFO system;

	GetSystemInfo(&system);
	return system.dwNumberOfProcessors;
}

static unsigned __stdcall run_thread(void *argument)
{
	const struct os_thread *thread = argument;

	thread->run(thread->context);
	return 0;
}

struct os_thread *os_thread_start(void (*run)(void *), void *context)
{
	struct os_thread *thread = zeroed(1, sizeof(*thread));

	*thread = (struct os_thread){ .run = run, .context = context };
	thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
	if (thread->handle)
		return thread;
	free(thread);
	return NULL;
}

void os_thread_join(struct os_thread *thread)
{
	WaitForSingleObject(thread->handle, INFINITE);
	CloseHandle(thread->handle);
	free(thread);
}

void os_lock(void)
{
	AcquireSRWLockExclusive(&lock);
}

void os_unlock(void)
{
	ReleaseSRWLockExclusive(&lock);
}

static const char *read_pointer(HANDLE process, const char *base, size_t offset)
{
	const char *pointer = NULL;

	if (base)
		ReadProcessMemory(process, base + offset, &pointer, sizeof(pointer), NULL);
	return pointer;
}

static bool read_environment(HANDLE process, struct list *variables)
{
	PROCESS_BASIC_INFORMATION basic = { 0 };
	const char *address;
	wchar_t *block;
	size_t size = 0;

	NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof(basic), NULL);
	address = read_pointer(process, (const char *)basic.PebBaseAddress, PEB_PARAMETERS);
	address = read_pointer(process, address, PARAMETERS_ENVIRONMENT);
	block = zeroed(MAX_ENVIRONMENT + PAGE + 4, 1);
	/* Its length is not stated, so it is read a page at a time until the memory ends. */
	for (size_t step; address && size < MAX_ENVIRONMENT; size += step) {
		step = PAGE - ((uintptr_t)address + size) % PAGE;
		if (!ReadProcessMemory(process, address + size, (char *)block + size, step, NULL))
			break;
	}
	for (const wchar_t *variable = block; *variable; variable += wcslen(variable) + 1)
		list_add(variables, to_utf8(variable));
	free(block);
	return size > 0;
}

bool os_process_environment(uint32_t pid, struct list *variables)
{
	HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, pid);
	bool read = process && read_environment(process, variables);

	if (process)
		CloseHandle(process);
	return read;
}

static HANDLE start_self(const char *argument, HANDLE input, HANDLE output)
{
	STARTUPINFOW startup = { .cb = sizeof(startup),
				 .dwFlags = STARTF_USESTDHANDLES,
				 .hStdInput = input,
				 .hStdOutput = output,
				 .hStdError = GetStdHandle(STD_ERROR_HANDLE) };
	wchar_t *program = zeroed(MAX_LONG_PATH, sizeof(*program));
	char *line = text_of("fatinspect %s", argument);
	wchar_t *wide = to_wide(line);
	PROCESS_INFORMATION started = { 0 };

	SetHandleInformation(input, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
	SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
	if (GetModuleFileNameW(NULL, program, MAX_LONG_PATH) &&
	    CreateProcessW(program, wide, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &started))
		CloseHandle(started.hThread);
	free(wide);
	free(line);
	free(program);
	return started.hProcess;
}

bool os_child_start(const char *argument, struct os_child *child)
{
	HANDLE input[2] = { NULL, NULL };
	HANDLE output[2] = { NULL, NULL };
	HANDLE process = NULL;

	/* Under the lock, so that no child inherits the pipes of another. */
	os_lock();
	if (CreatePipe(&input[0], &input[1], NULL, 0) &&
	    CreatePipe(&output[0], &output[1], NULL, 0))
		process = start_self(argument, input[0], output[1]);
	CloseHandle(input[0]);
	CloseHandle(output[1]);
	os_unlock();
	*child = (struct os_child){ (intptr_t)process, (os_file)input[1], (os_file)output[0] };
	if (!process)
		os_child_stop(child);
	return process != NULL;
}

bool os_child_wait(const struct os_child *child, uint64_t milliseconds)
{
	uint64_t deadline = os_milliseconds() + milliseconds;
	DWORD ready = 0;

	/* An anonymous pipe cannot be waited on. */
	while (PeekNamedPipe((HANDLE)child->output, NULL, 0, NULL, &ready, NULL) && !ready) {
		if (os_milliseconds() > deadline)
			return false;
		Sleep(1);
	}
	return true;
}

void os_child_stop(struct os_child *child)
{
	os_close(child->input);
	os_close(child->output);
	if (child->process) {
		TerminateProcess((HANDLE)child->process, EXIT_TROUBLE);
		WaitForSingleObject((HANDLE)child->process, INFINITE);
		CloseHandle((HANDLE)child->process);
	}
	child->process = 0;
}

os_function os_driver_function(const char *name)
{
	/* The library has loaded the driver already, from System32. */
	HMODULE driver = GetModuleHandleW(L"nvcuda.dll");

	return driver ? (os_function)GetProcAddress(driver, name) : NULL;
}
