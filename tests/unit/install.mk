# This test calls the library's internal functions.
$(BUILD)/unit/test_install.o: UNIT_CPPFLAGS += -Ilib
$(BUILD)/unit/test_install.o: lib/explain/install.h

$(BUILD)/unit/test_guide: UNIT_LDFLAGS := -Wl,--wrap=calloc,--wrap=realloc
