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
