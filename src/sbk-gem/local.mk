lib_libsbk_la_SOURCES += lib/cli/gem.c lib/cli/gem.h
