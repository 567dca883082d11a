lib_libsbk_la_SOURCES += \
    lib/options/command.c \
    lib/options/help.c \
    lib/options/lookup.c \
    lib/options/options.h \
    lib/options/redact.c \
    lib/options/scrub.c lib/options/scrub.h \
    lib/options/show.c \
    lib/options/values.c

if HAVE_CHECK
check_PROGRAMS += tests/unit/options.test
tests_unit_options_test_SOURCES = tests/unit/options.c
tests_unit_options_test_LDADD = $(UNIT_LIBS)
TESTS += tests/unit/options.test
endif
