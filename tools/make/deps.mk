# What the Windows and portable builds share: dependencies from source, and their notices.

BUILD_DEPENDENCIES = DEPS_CACHE=$(DEPS_CACHE) PYTHON=$(abspath $(VENV))/bin/python tools/deps/build.sh

.PHONY: licenses dist-dependencies

# LICENSES_FROM is the prefix that holds this build's dependencies.
licenses:
	rm -rf $(BUILD)/licenses
	mkdir -p $(BUILD)/licenses
	cp $(LICENSES_FROM)/licenses/* tools/deps/NOTICE.txt $(BUILD)/licenses
	cp COPYING $(BUILD)/licenses/libfatbin.txt

# The sources that the LGPL asks a distributor of those builds to offer.
dist-dependencies:
	@test -d $(DEPS_CACHE)/sources || { echo "run make portable or make windows first" >&2; exit 1; }
	@mkdir -p $(BUILD)/dist
	tar -cf $(BUILD)/dist/libfatbin-$(VERSION)-dependencies.tar -C $(DEPS_CACHE) sources
