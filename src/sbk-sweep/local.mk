if HAVE_JANSSON
bin_PROGRAMS += bin/sbk-sweep
bin_sbk_sweep_SOURCES = \
    src/sbk-sweep/check.c \
    src/sbk-sweep/formats.c src/sbk-sweep/formats.h \
    src/sbk-sweep/grid.c src/sbk-sweep/grid.h \
    src/sbk-sweep/main.c \
    src/sbk-sweep/page.c \
    src/sbk-sweep/reports.c src/sbk-sweep/reports.h \
    src/sbk-sweep/results.c src/sbk-sweep/results.h \
    src/sbk-sweep/search.c src/sbk-sweep/search.h \
    src/sbk-sweep/sections.c src/sbk-sweep/sections.h \
    src/sbk-sweep/settings.c src/sbk-sweep/settings.h \
    src/sbk-sweep/sweep.c src/sbk-sweep/sweep.h \
    src/sbk-sweep/table.c src/sbk-sweep/table.h
bin_sbk_sweep_LDADD = lib/libsbk.la $(JANSSON_LIBS)

man_MANS += man/sbk-sweep.1
TESTS += tests/cli/sweep.sh tests/cli/sweep-jobs.sh tests/cli/sweep-rate.sh
LONG_TESTS += tests/cli/sweep-capacity.sh
endif

if HAVE_CHECK
check_PROGRAMS += tests/unit/sweep-search.test
tests_unit_sweep_search_test_SOURCES = tests/unit/sweep-search.c src/sbk-sweep/search.c
tests_unit_sweep_search_test_LDADD = $(UNIT_LIBS)
TESTS += tests/unit/sweep-search.test
endif
