driver_LTLIBRARIES += modules/queue.la
modules_queue_la_SOURCES = drivers/queue/queue.c
modules_queue_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
modules_queue_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_queue_la_LIBADD = lib/libbase.la
