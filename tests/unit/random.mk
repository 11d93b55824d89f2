# The tests that draw random files and sets.
RANDOM_OBJECTS := $(BUILD)/unit/random_files.o $(BUILD)/unit/random_sets.o

$(BUILD)/unit/test_remedies $(BUILD)/unit/test_set_remedies: $(RANDOM_OBJECTS)

$(RANDOM_OBJECTS): $(BUILD)/unit/%.o: tests/unit/%.c $(wildcard tests/unit/*.h) include/fatbin.h
	@mkdir -p $(@D)
	$(COMPILE) $(UNIT_CPPFLAGS) -c $< -o $@

# tests/cli/test_agreement.py holds the tool to what this program's pre-flight says.
test-cli test-portable: $(BUILD)/unit/preflight-host

$(BUILD)/unit/preflight-host: tests/unit/preflight_host.c $(BUILD)/libfatbin.a
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $^ $(LIB_LIBS)
