driver_LTLIBRARIES += modules/queue.la
modules_queue_la_SOURCES = drivers/queue/queue.c
modules_queue_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
modules_queue_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_queue_la_LIBADD = lib/libbase.la

man_MANS += man/sbk-queue.7
TESTS += tests/conformance/queue.sh tests/file/queue.sh
