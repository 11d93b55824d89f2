# make test-property [PROPERTY=pattern]  runs the property tests, with any CC and CFLAGS.
# This file uses variables of tests/fuzz/fuzz.mk, which is included before it.
PROPERTY_DIR := $(BUILD)/property
PROPERTY_OBJECTS := $(patsubst tests/%.c,$(BUILD)/%.o,$(wildcard tests/property/*.c))
PROPERTY_WRAPPED := malloc calloc realloc free fb_os_read fb_os_is_in_memory fb_os_prefetch \
	fb_decompress
# libelf and the codecs are linked statically, so that their allocations are wrapped too.
PROPERTY_LIBS ?= -Wl,-Bstatic $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES)) -Wl,-Bdynamic -ldl \
	-pthread $(shell $(PKG_CONFIG) --libs cmocka)

.PHONY: test-property

$(PROPERTY_DIR)/%.o: tests/property/%.c
	@mkdir -p $(@D)
	$(COMPILE) -Ilib -MMD -MP -c $< -o $@

$(PROPERTY_DIR)/property: $(PROPERTY_OBJECTS) $(ANSWER_OBJECTS) $(BUILD)/libfatbin.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(PROPERTY_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(PROPERTY_LIBS)

test-property: $(PROPERTY_DIR)/property $(FUZZ_SEEDS).stamp fake-driver
	mkdir -p $(PROPERTY_DIR)/scratch
	LD_LIBRARY_PATH=$(BUILD)/fake-driver $< $(PROPERTY_DIR)/scratch $(FUZZ_SEEDS) \
		$(if $(PROPERTY),'$(PROPERTY)')
	rm -r $(PROPERTY_DIR)/scratch

-include $(PROPERTY_OBJECTS:.o=.d)
