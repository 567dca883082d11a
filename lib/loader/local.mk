lib_libsbk_la_SOURCES += lib/loader/home.c lib/loader/loader.c lib/loader/loader.h
