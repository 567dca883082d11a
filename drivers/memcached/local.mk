if HAVE_MEMCACHED
driver_LTLIBRARIES += modules/memcached.la
modules_memcached_la_SOURCES = \
    drivers/memcached/client.c \
    drivers/memcached/deadline.c \
    drivers/memcached/driver.h \
    drivers/memcached/dump.c \
    drivers/memcached/keys.c \
    drivers/memcached/memcached.c \
    drivers/memcached/stats.c \
    drivers/memcached/survey.c
modules_memcached_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(MEMCACHED_CFLAGS)
modules_memcached_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_memcached_la_LIBADD = drivers/common/libcommon.la $(MEMCACHED_LIBS)
man_MANS += man/sbk-memcached.7
endif

TESTS += tests/conformance/memcached.sh tests/conformance/memcached-shared.sh
