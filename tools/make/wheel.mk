# The Python wheels, which carry the portable and Windows builds.
.PHONY: wheel wheel-aarch64 wheel-windows

# $(call pack_wheel,PLATFORM_TAG) packs the build that is the rule's first prerequisite.
pack_wheel = FATBIN_PREBUILT="$(abspath $(BUILD)/$<)" FATBIN_PLATFORM=$(1) \
	$(VENV)/bin/python -m hatchling build -t wheel -d $(BUILD)/dist

wheel: portable venv
	$(call pack_wheel,manylinux_2_28_$(HOST_ARCHITECTURE))

wheel-aarch64: portable-aarch64 venv
	$(call pack_wheel,manylinux_2_28_aarch64)

wheel-windows: windows venv
	$(call pack_wheel,win_amd64)
