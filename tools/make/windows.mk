# `make windows` runs this Makefile again, for mingw-w64, into $(BUILD)/windows.

WINDOWS_PREFIX ?= $(CURDIR)/build-cache/windows
WINDOWS_CFLAGS ?= -O2
MINGW := x86_64-w64-mingw32

ifeq ($(PLATFORM),posix)
.PHONY: windows
windows:
	tools/windows/build-deps.sh $(WINDOWS_PREFIX)
	$(MAKE) PLATFORM=win32 BUILD=$(BUILD)/windows CC=$(MINGW)-gcc AR=$(MINGW)-ar \
		CFLAGS='$(WINDOWS_CFLAGS)' CPPFLAGS= LDFLAGS='-s -static -L$(WINDOWS_PREFIX)/lib'
else
WINDOWS_ZIP := fatbin-$(VERSION)-windows-x64.zip
LLVM_DLLTOOL ?= llvm-dlltool

all: $(BUILD)/$(WINDOWS_ZIP) $(BUILD)/cpu_fallback.exe fake-driver

$(LIB_OBJECTS) $(TOOL_OBJECTS): $(WINDOWS_PREFIX)/.stamp

$(BUILD)/fatbin.def: lib/libfatbin.map
	@mkdir -p $(@D)
	{ echo 'LIBRARY fatbin.dll'; echo EXPORTS; grep -o 'fatbin_[a-z_]*' $<; } > $@

$(BUILD)/fatbin.dll: $(LIB_OBJECTS) $(BUILD)/fatbin.def
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ $(LIB_LIBS)

# LLVM writes Microsoft's own format, which both MSVC and mingw link.
$(BUILD)/fatbin.lib: $(BUILD)/fatbin.def
	$(LLVM_DLLTOOL) -m i386:x86-64 -d $< -l $@

$(BUILD)/licenses/libfatbin.txt: COPYING tools/windows/NOTICE.txt $(WINDOWS_PREFIX)/.stamp
	@mkdir -p $(@D)
	cp $(WINDOWS_PREFIX)/licenses/* $(WINDOWS_PREFIX)/versions.txt tools/windows/NOTICE.txt $(@D)
	cp $< $@

$(BUILD)/$(WINDOWS_ZIP): $(BUILD)/fatinspect.exe $(BUILD)/fatbin.dll $(BUILD)/fatbin.lib \
		include/fatbin.h $(BUILD)/licenses/libfatbin.txt
	rm -f $@
	zip -qj $@ $(filter-out %.txt,$^)
	cd $(BUILD) && zip -qr $(WINDOWS_ZIP) licenses

$(BUILD)/cpu_fallback.exe: examples/cpu_fallback.c tests/packaging/saxpy_stand_in.c $(BUILD)/fatbin.lib \
		$(BUILD)/fatbin.dll
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -Iinclude -Iexamples -o $@ $(filter-out %.dll,$^)
endif
