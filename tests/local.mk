# Check suites are programs named *.test, pipeline tests are *.sh, and *.helper programs serve them.
TEST_EXTENSIONS = .sh .test
TEST_TIMEOUT = 600
SH_LOG_COMPILER = $(abs_top_builddir)/sbk-env timeout -k 10 $(TEST_TIMEOUT) sh
TEST_LOG_COMPILER = $(abs_top_builddir)/sbk-env timeout -k 10 $(TEST_TIMEOUT)

UNIT_LIBS = tests/unit/libmain.la lib/libsbk.la $(CHECK_LIBS)

if HAVE_CHECK
check_LTLIBRARIES += tests/unit/libmain.la
tests_unit_libmain_la_SOURCES = tests/unit/main.c tests/unit/unit.h
endif

check-long: all
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(LONG_TESTS)' TEST_TIMEOUT=3600

.PHONY: check-long
