# The tests that draw random files.
RANDOM_FILE_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(shell grep -l '"random_files.h"' tests/unit/test_*.c))

$(RANDOM_FILE_TESTS): $(BUILD)/unit/random_files.o

$(BUILD)/unit/random_files.o: tests/unit/random_files.c $(wildcard tests/unit/*.h) include/fatbin.h
	@mkdir -p $(@D)
	$(COMPILE) $(UNIT_CPPFLAGS) -c $< -o $@
