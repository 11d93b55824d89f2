# `make lint` checks all code, tests too. `make format` rewrites it.

CODE_DIRECTORIES := include lib tools tests examples
C_FILES = $(shell find $(CODE_DIRECTORIES) -name '*.[ch]')
# The stand-ins for libelf are checked apart, with an empty header in place of elfutils' own.
COMPAT := tools/deps/libelf-windows
WIN32_SOURCES = $(filter %_win32.c,$(C_FILES))
POSIX_SOURCES = $(filter-out %_win32.c $(COMPAT)/%,$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS = bootstrap .ci/run $(shell find tools tests -name '*.sh' -o -name '*.bash')
PROGRAM_DIRECTORIES := tools/fatinspect tools/fatedit tools/watch
TIDY_FLAGS = -std=c11 -D_FILE_OFFSET_BITS=64 -Iinclude -Iexamples
TIDY_WIN32_FLAGS = --target=$(MINGW) -isystem $(WINDOWS_PREFIX)/include -D_WIN32_WINNT=0x0601

# $(call tidy,FILES,FLAGS[,OPTIONS])
tidy_with = printf '%s\n' $(1) | xargs -r -P "$$(nproc)" -I{} clang-tidy --quiet $(3) {} -- $(2)
TOOL_CODE := tools/% tests/fatedit/%
tidy = $(call tidy_with,$(filter $(TOOL_CODE),$(1)),$(2) -Itools $(PROGRAM_DIRECTORIES:%=-I%),$(3)) && \
	$(call tidy_with,$(filter-out $(TOOL_CODE),$(1)),$(2) -Ilib,$(3))

.PHONY: lint lint-includes lint-c lint-windows lint-python lint-shell format

lint: lint-includes lint-c lint-windows lint-python lint-shell

lint-includes:
	python3 tools/lint/includes.py .

lint-c:
	clang-format --dry-run --Werror $(C_FILES)
	$(call tidy,$(POSIX_SOURCES),$(TIDY_FLAGS) $(PLATFORM_CPPFLAGS))

# A HANDLE is a pointer that the interfaces pass as an integer.
lint-windows: windows-dependencies
	$(call tidy,$(WIN32_SOURCES),$(TIDY_FLAGS) $(TIDY_WIN32_FLAGS),--checks=-performance-no-int-to-ptr)
	mkdir -p $(BUILD)/lint && touch $(BUILD)/lint/eu-config.h
	$(call tidy,$(wildcard $(COMPAT)/*.c),-I$(COMPAT) -I$(BUILD)/lint $(TIDY_FLAGS) $(TIDY_WIN32_FLAGS),--checks=-performance-no-int-to-ptr)

lint-python: venv
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict $(shell find tools -name '*.py')

lint-shell:
	shellcheck -x $(SHELL_SCRIPTS)

format: venv
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format .
