bin_PROGRAMS += bin/sbk-perl
bin_sbk_perl_SOURCES = \
    src/sbk-perl/csv.c \
    src/sbk-perl/file.c src/sbk-perl/file.h \
    src/sbk-perl/formats.c src/sbk-perl/formats.h \
    src/sbk-perl/main.c \
    src/sbk-perl/outputs.c src/sbk-perl/outputs.h \
    src/sbk-perl/remarks.c src/sbk-perl/stop.c src/sbk-perl/system.c \
    src/sbk-perl/text.c src/sbk-perl/text.h src/sbk-perl/text-counters.c \
    src/sbk-perl/text-ending.c src/sbk-perl/text-hosts.c \
    src/sbk-perl/text-layout.c src/sbk-perl/text-totals.c
bin_sbk_perl_LDADD = lib/libsbk.la $(JANSSON_LIBS)

include src/sbk-perl/publish/local.mk

if HAVE_JANSSON
bin_sbk_perl_SOURCES += src/sbk-perl/json.c
endif

TESTS += tests/report/loads.sh tests/report/model.sh
TESTS += tests/report/assert.sh tests/report/damage.sh tests/report/figures.sh \
    tests/report/formats.sh tests/report/live.sh tests/report/redis.sh \
    tests/report/job-outputs.sh tests/report/span.sh tests/report/whole.sh tests/report/windows.sh
man_MANS += man/sbk-perl.1
