lib_libsbk_la_SOURCES += lib/cli/publish.c lib/cli/publish.h
