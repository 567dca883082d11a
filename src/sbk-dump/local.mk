bin_PROGRAMS += bin/sbk-dump
bin_sbk_dump_SOURCES = \
    src/sbk-dump/columns.h \
    src/sbk-dump/export.c src/sbk-dump/export.h \
    src/sbk-dump/fields.c src/sbk-dump/fields.h \
    src/sbk-dump/fio.c \
    src/sbk-dump/import.c src/sbk-dump/import.h \
    src/sbk-dump/lines.c src/sbk-dump/lines.h \
    src/sbk-dump/main.c src/sbk-dump/parse.h \
    src/sbk-dump/spool.c src/sbk-dump/spool.h \
    src/sbk-dump/table.c
bin_sbk_dump_LDADD = lib/libsbk.la

TESTS += tests/report/dump.sh tests/report/fio.sh
man_MANS += man/sbk-dump.1
