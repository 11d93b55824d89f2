# make measure-units [WHEELS=directory that keeps the downloads] [UNPACKED=the same for the files]

.PHONY: measure-units

measure-units: $(BUILD)/fatinspect
	@python3 -u tools/replay/units.py --fatinspect $< --wheels $(or $(WHEELS),build-cache/wheels) \
		--files $(or $(UNPACKED),build-cache/unpacked) tests/fixtures/whole-files.tsv
