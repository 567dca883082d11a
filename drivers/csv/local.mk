driver_LTLIBRARIES += modules/csv.la
modules_csv_la_SOURCES = drivers/csv/csv.c drivers/csv/rows.c drivers/csv/rows.h \
    drivers/csv/sheet.c drivers/csv/sheet.h
modules_csv_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
modules_csv_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_csv_la_LIBADD = drivers/common/libfiles.la

man_MANS += man/sbk-csv.7
TESTS += tests/conformance/csv.sh tests/file/csv.sh
