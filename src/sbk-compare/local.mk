bin_PROGRAMS += bin/sbk-compare
bin_sbk_compare_SOURCES = \
    src/sbk-compare/comparison.c src/sbk-compare/comparison.h src/sbk-compare/gather.c \
    src/sbk-compare/judge.c src/sbk-compare/judge.h \
    src/sbk-compare/main.c \
    src/sbk-compare/show.c src/sbk-compare/show.h src/sbk-compare/text.c
bin_sbk_compare_LDADD = lib/libsbk.la $(JANSSON_LIBS)

if HAVE_JANSSON
bin_sbk_compare_SOURCES += src/sbk-compare/json.c src/sbk-compare/page.c
endif

TESTS += tests/report/compare.sh

if HAVE_CHECK
check_PROGRAMS += tests/unit/compare.test
TESTS += tests/unit/compare.test
tests_unit_compare_test_SOURCES = tests/unit/compare.c src/sbk-compare/judge.c
tests_unit_compare_test_LDADD = $(UNIT_LIBS)
endif
man_MANS += man/sbk-compare.1
