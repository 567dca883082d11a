if HAVE_REDIS
driver_LTLIBRARIES += modules/redis.la
modules_redis_la_SOURCES = \
    drivers/redis/claim.c \
    drivers/redis/commands.c \
    drivers/redis/connection.c \
    drivers/redis/keys.c \
    drivers/redis/list.c \
    drivers/redis/redis.c \
    drivers/redis/redis.h \
    drivers/redis/servers.c \
    drivers/redis/survey.c \
    drivers/redis/wire.c
modules_redis_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(REDIS_CFLAGS)
modules_redis_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_redis_la_LIBADD = drivers/common/libcommon.la $(REDIS_LIBS)
man_MANS += man/sbk-redis.7
endif

TESTS += tests/conformance/redis-kv.sh tests/conformance/redis-list.sh \
    tests/conformance/redis-proxy.sh tests/conformance/redis-pubsub.sh \
    tests/conformance/redis-shared.sh
