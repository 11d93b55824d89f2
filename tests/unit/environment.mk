$(BUILD)/unit/test_sets $(BUILD)/unit/test_memory: $(BUILD)/unit/environment.o

$(BUILD)/unit/environment.o: tests/unit/environment.c $(wildcard tests/unit/*.h) include/fatbin.h
	@mkdir -p $(@D)
	$(COMPILE) $(UNIT_CPPFLAGS) -c $< -o $@
