# Spark takes 500 MB to install and seconds to start, so its tests are no part of `make check`.
.PHONY: check-spark
check-spark: test-programs
	contrib/install-tools $(TEST_TOOLS) duckdb spark
	@BUILD=$(abspath $(BUILD)) bats tests/spark
