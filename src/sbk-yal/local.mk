if HAVE_YAML
bin_PROGRAMS += bin/sbk-yal bin/sbk-gem-yal
bin_sbk_yal_SOURCES = \
    src/sbk-yal/document.c src/sbk-yal/document.h \
    src/sbk-yal/gather.c src/sbk-yal/gather.h \
    src/sbk-yal/layout.c src/sbk-yal/layout.h \
    src/sbk-yal/main.c \
    src/sbk-yal/runs.c src/sbk-yal/runs.h \
    src/sbk-yal/values.c src/sbk-yal/values.h
bin_sbk_yal_LDADD = lib/libsbk.la $(YAML_LIBS)
bin_sbk_gem_yal_SOURCES = $(bin_sbk_yal_SOURCES)
bin_sbk_gem_yal_LDADD = $(bin_sbk_yal_LDADD)

man_MANS += man/sbk-yal.1 man/sbk-gem-yal.1
TESTS += tests/cli/yal.sh tests/cli/yal-examples.sh tests/cli/yal-jobs.sh \
    tests/cli/yal-refusals.sh
endif
