lib_libsbk_la_SOURCES += lib/cli/run.c lib/cli/run.h
