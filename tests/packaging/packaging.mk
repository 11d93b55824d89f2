# The tests build a copy of the source tree, as a user would, so they have no prerequisites.
.PHONY: test-packaging
test-packaging:
	$(PYTEST) -q -rs tests/packaging $(PYTEST_FLAGS)
