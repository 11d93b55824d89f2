# install, uninstall, dist and the Python wheels. docs/install.md describes them.
ifeq ($(PLATFORM),posix)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
INSTALL ?= install
WHEEL_PYTHON ?= $(firstword $(wildcard build-cache/venv/bin/python) python3)

.PHONY: install uninstall dist wheel wheel-windows

CMAKE_PACKAGE_DIR = $(LIBDIR)/cmake/fatbin

# The CMake package finds the other parts from its own place, so that the prefix can be moved.
from_cmake_package = $$(realpath -m --relative-to="$(DESTDIR)$(CMAKE_PACKAGE_DIR)" "$(DESTDIR)$(1)")
from_pc_prefix = $(patsubst $(PREFIX)/%,$${prefix}/%,$(1))
FILL_TEMPLATE = sed -e 's|@VERSION@|$(VERSION)|g' -e 's|@SOVERSION@|$(SOVERSION)|g' \
	-e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIB_PACKAGES@|$(LIB_PACKAGES)|' \
	-e 's|@LIBDIR@|$(call from_pc_prefix,$(LIBDIR))|' \
	-e 's|@INCLUDEDIR@|$(call from_pc_prefix,$(INCLUDEDIR))|' \
	-e "s|@TO_BINDIR@|$(call from_cmake_package,$(BINDIR))|" \
	-e "s|@TO_LIBDIR@|$(call from_cmake_package,$(LIBDIR))|" \
	-e "s|@TO_INCLUDEDIR@|$(call from_cmake_package,$(INCLUDEDIR))|"

# One list serves both targets. It calls $(1) with a method, a source and a destination.
define each_installed_file
$(call $(1),program,$(BUILD)/fatinspect,$(BINDIR)/fatinspect)
$(call $(1),program,$(BUILD)/libfatbin.so.$(VERSION),$(LIBDIR)/libfatbin.so.$(VERSION))
$(call $(1),link,libfatbin.so.$(VERSION),$(LIBDIR)/libfatbin.so.$(SOVERSION))
$(call $(1),link,libfatbin.so.$(SOVERSION),$(LIBDIR)/libfatbin.so)
$(call $(1),data,$(BUILD)/libfatbin.a,$(LIBDIR)/libfatbin.a)
$(call $(1),data,include/fatbin.h,$(INCLUDEDIR)/fatbin.h)
$(call $(1),template,tools/make/fatbin.pc.in,$(LIBDIR)/pkgconfig/fatbin.pc)
$(call $(1),template,tools/cmake/fatbin-config.cmake.in,$(CMAKE_PACKAGE_DIR)/fatbin-config.cmake)
$(call $(1),template,tools/cmake/fatbin-config-version.cmake.in,$(CMAKE_PACKAGE_DIR)/fatbin-config-version.cmake)
$(call $(1),data,tools/cmake/fatbin-check-target.cmake,$(CMAKE_PACKAGE_DIR)/fatbin-check-target.cmake)
$(call $(1),data,tools/cmake/fatbin-run-check.cmake,$(CMAKE_PACKAGE_DIR)/fatbin-run-check.cmake)
$(call $(1),data,docs/man/fatinspect.1,$(MANDIR)/man1/fatinspect.1)
$(call $(1),data,docs/man/libfatbin.3,$(MANDIR)/man3/libfatbin.3)
$(call $(1),data,tools/completion/fatinspect.bash,$(DATADIR)/bash-completion/completions/fatinspect)
$(call $(1),data,tools/completion/fatinspect.zsh,$(DATADIR)/zsh/site-functions/_fatinspect)
endef

install_program = $(INSTALL) -m 755 $(1) $(2)
install_data = $(INSTALL) -m 644 $(1) $(2)
install_link = ln -sf $(1) $(2)
install_template = $(FILL_TEMPLATE) $(1) >$(2) && chmod 644 $(2)
install_file = @echo "install $(DESTDIR)$(3)" && umask 022 && \
	mkdir -p "$$(dirname "$(DESTDIR)$(3)")" && $(call install_$(1),$(2),"$(DESTDIR)$(3)")
uninstall_file = rm -f "$(DESTDIR)$(3)"

install: all
	$(call each_installed_file,install_file)

uninstall:
	$(call each_installed_file,uninstall_file)
	if [ -d "$(DESTDIR)$(CMAKE_PACKAGE_DIR)" ]; then rmdir "$(DESTDIR)$(CMAKE_PACKAGE_DIR)"; fi

dist:
	@git diff --quiet HEAD || echo "dist: uncommitted changes are left out" >&2
	@mkdir -p $(BUILD)/dist
	git archive --prefix=libfatbin-$(VERSION)/ -o $(BUILD)/dist/libfatbin-$(VERSION).tar.gz HEAD

WHEEL_STAGE := $(BUILD)/wheel

# Linked statically, libarchive brings only the formats in use, and so neither libxml2 nor ICU.
WHEEL_TOOL_LIBS = -Wl,--as-needed $(patsubst -larchive,-l:libarchive.a,$(TOOL_LIBS)) \
	$(filter-out -larchive -lacl -lxml2,$(shell $(PKG_CONFIG) --static --libs libarchive))

# Where pip puts patchelf. Debian 12's own is too old for auditwheel.
WHEEL_SCRIPTS = $(shell $(WHEEL_PYTHON) -c 'import sysconfig; print(sysconfig.get_path("scripts"))')

# Packs the binaries and notices of directory $(1) into a wheel in directory $(2).
pack_wheel = FATBIN_PREBUILT="$(abspath $(1))" $(WHEEL_PYTHON) -m hatchling build -t wheel -d $(2)

wheel: $(TOOL_OBJECTS) $(BUILD)/libfatbin.a $(BUILD)/libfatbin.so
	rm -rf $(WHEEL_STAGE)
	mkdir -p $(WHEEL_STAGE)
	$(CC) $(CFLAGS) $(LDFLAGS) -s -o $(WHEEL_STAGE)/fatinspect $(TOOL_OBJECTS) \
		$(BUILD)/libfatbin.a $(WHEEL_TOOL_LIBS) $(LIB_LIBS)
	strip -o $(WHEEL_STAGE)/libfatbin.so $(BUILD)/libfatbin.so
	tools/python/collect-notices.sh $(WHEEL_STAGE)/licenses $(WHEEL_STAGE)/fatinspect \
		"$$($(CC) -print-file-name=libarchive.a)"
	$(call pack_wheel,$(WHEEL_STAGE),$(WHEEL_STAGE))
	PATH="$(WHEEL_SCRIPTS):$$PATH" \
		$(WHEEL_PYTHON) -m auditwheel repair -w $(BUILD)/dist $(WHEEL_STAGE)/*.whl

wheel-windows: windows
	$(call pack_wheel,$(BUILD)/windows,$(BUILD)/dist)

endif
