lib_libsbk_la_SOURCES += lib/cli/report.c lib/cli/report.h
