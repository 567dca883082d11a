driver_LTLIBRARIES += modules/null.la
modules_null_la_SOURCES = drivers/null/null.c
modules_null_la_LDFLAGS = $(DRIVER_LDFLAGS)
man_MANS += man/sbk-null.7
