# What the three broker drivers share.
drivers_common_libcommon_la_SOURCES += \
    drivers/common/broker.c drivers/common/broker.h drivers/common/broker-steps.c \
    drivers/common/link.c

if HAVE_KAFKA
driver_LTLIBRARIES += modules/kafka.la
modules_kafka_la_SOURCES = \
    drivers/kafka/admin.c drivers/kafka/client.c drivers/kafka/consume.c drivers/kafka/kafka.c \
    drivers/kafka/kafka.h drivers/kafka/options.c drivers/kafka/retries.c drivers/kafka/topic.c
modules_kafka_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(KAFKA_CFLAGS)
modules_kafka_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_kafka_la_LIBADD = drivers/common/libcommon.la $(KAFKA_LIBS)
man_MANS += man/sbk-kafka.7
endif

TESTS += tests/conformance/kafka.sh
