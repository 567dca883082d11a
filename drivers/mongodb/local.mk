if HAVE_MONGODB
driver_LTLIBRARIES += modules/mongodb.la
modules_mongodb_la_SOURCES = \
    drivers/mongodb/claim.c \
    drivers/mongodb/client.c \
    drivers/mongodb/collection.c \
    drivers/mongodb/description.c \
    drivers/mongodb/facts.c \
    drivers/mongodb/mongodb.c \
    drivers/mongodb/mongodb.h \
    drivers/mongodb/session.c
modules_mongodb_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(MONGODB_CFLAGS)
modules_mongodb_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_mongodb_la_LIBADD = drivers/common/libcommon.la $(MONGODB_LIBS)
man_MANS += man/sbk-mongodb.7
endif

TESTS += tests/conformance/mongodb.sh
