if HAVE_S3
driver_LTLIBRARIES += modules/s3.la
modules_s3_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(S3_CFLAGS)
modules_s3_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_s3_la_LIBADD = drivers/common/libcommon.la $(S3_LIBS)
modules_s3_la_SOURCES = \
    drivers/s3/bucket.c \
    drivers/s3/call.c drivers/s3/call.h \
    drivers/s3/call-build.c \
    drivers/s3/call-judge.c \
    drivers/s3/call-private.h \
    drivers/s3/choose.c \
    drivers/s3/cleanup.c \
    drivers/s3/configure.c \
    drivers/s3/crc.c drivers/s3/crc.h \
    drivers/s3/credentials.c drivers/s3/credentials.h \
    drivers/s3/dataset.c \
    drivers/s3/digest.c drivers/s3/digest.h \
    drivers/s3/driver.c \
    drivers/s3/encode.c drivers/s3/encode.h \
    drivers/s3/guard.c \
    drivers/s3/http.h \
    drivers/s3/http-loop.c \
    drivers/s3/http-private.h \
    drivers/s3/http-transfer.c \
    drivers/s3/idle-options.c \
    drivers/s3/keys.c drivers/s3/keys.h \
    drivers/s3/list.c drivers/s3/list.h \
    drivers/s3/manifest.c \
    drivers/s3/multipart.c \
    drivers/s3/object-file.c drivers/s3/object-file.h \
    drivers/s3/operations.c \
    drivers/s3/options.c drivers/s3/options.h \
    drivers/s3/owner.c drivers/s3/owner.h \
    drivers/s3/poller.c drivers/s3/poller.h \
    drivers/s3/reply.c drivers/s3/reply.h \
    drivers/s3/service.c drivers/s3/service.h \
    drivers/s3/session.c drivers/s3/session.h \
    drivers/s3/sign.c drivers/s3/sign.h \
    drivers/s3/store.h \
    drivers/s3/survey.c \
    drivers/s3/sweep.c \
    drivers/s3/uploads.c \
    drivers/s3/warmup.c \
    drivers/s3/worker.c drivers/s3/worker.h \
    drivers/s3/xml.c drivers/s3/xml.h
man_MANS += man/sbk-s3.7
endif

if HAVE_CHECK
check_PROGRAMS += tests/unit/s3.test
TESTS += tests/unit/s3.test
tests_unit_s3_test_SOURCES = tests/unit/s3.c drivers/s3/crc.c drivers/s3/encode.c drivers/s3/keys.c
tests_unit_s3_test_CPPFLAGS = $(DRIVER_CPPFLAGS)
tests_unit_s3_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
endif

TESTS += tests/s3/operations.sh tests/s3/tls.sh tests/s3/garage.sh tests/s3/catalog.sh \
    tests/s3/safety.sh tests/s3/login.sh tests/s3/faults.sh tests/s3/requests.sh \
    tests/s3/object-file.sh tests/s3/ownership.sh tests/s3/together.sh tests/s3/untimed.sh \
    tests/s3/options.sh tests/s3/churn.sh tests/s3/dataset.sh tests/s3/nodes.sh \
    tests/conformance/s3.sh
LONG_TESTS += tests/s3/huge.sh
