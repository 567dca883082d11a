if HAVE_RABBITMQ
driver_LTLIBRARIES += modules/rabbitmq.la
modules_rabbitmq_la_SOURCES = \
    drivers/rabbitmq/connection.c drivers/rabbitmq/consume.c drivers/rabbitmq/durability.c \
    drivers/rabbitmq/guard.c drivers/rabbitmq/queues.c drivers/rabbitmq/rabbitmq.c \
    drivers/rabbitmq/rabbitmq.h drivers/rabbitmq/records.c
modules_rabbitmq_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(RABBITMQ_CFLAGS)
modules_rabbitmq_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_rabbitmq_la_LIBADD = drivers/common/libcommon.la $(RABBITMQ_LIBS)
man_MANS += man/sbk-rabbitmq.7
endif

TESTS += tests/conformance/rabbitmq.sh
