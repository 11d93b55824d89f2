# make replay [WHEELS=directory that keeps the downloads] [ONLY=pattern of package names]

REPLAY_TABLES ?= tests/fixtures/packages.tsv tests/fixtures/more-packages.tsv

.PHONY: replay

replay: $(BUILD)/fatinspect
	@python3 -u tools/replay/replay.py --fatinspect $< $(WHEELS:%=--wheels %) \
		--only '$(ONLY)' $(REPLAY_TABLES)
