if HAVE_NATS
driver_LTLIBRARIES += modules/nats.la
modules_nats_la_SOURCES = \
    drivers/nats/claim.c drivers/nats/client.c drivers/nats/driver.c drivers/nats/driver.h \
    drivers/nats/examine.c drivers/nats/publish.c drivers/nats/stream.c
modules_nats_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(NATS_CFLAGS)
modules_nats_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_nats_la_LIBADD = drivers/common/libcommon.la $(NATS_LIBS)
man_MANS += man/sbk-nats.7
endif

TESTS += tests/conformance/nats.sh
