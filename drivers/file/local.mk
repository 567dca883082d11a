# What the file and csv drivers share. A driver that links it has lib/libbase.la too.
noinst_LTLIBRARIES += drivers/common/libfiles.la
drivers_common_libfiles_la_SOURCES = \
    drivers/common/file-claim.c drivers/common/file-claim.h \
    drivers/common/file-place.c drivers/common/file-place.h
drivers_common_libfiles_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
drivers_common_libfiles_la_LIBADD = lib/libbase.la

driver_LTLIBRARIES += modules/file.la
modules_file_la_SOURCES = \
    drivers/file/aio.c drivers/file/cleanup.c drivers/file/contents.c drivers/file/direct.c \
    drivers/file/driver.c drivers/file/file.h drivers/file/files.c drivers/file/gaps.c \
    drivers/file/guard.c drivers/file/layout.c drivers/file/mmap.c drivers/file/platform.c \
    drivers/file/platform.h drivers/file/proof.c drivers/file/setup.c drivers/file/sharing.c \
    drivers/file/stream.c drivers/file/targets.c drivers/file/uring.c drivers/file/worker.c \
    drivers/file/worker.h
modules_file_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(URING_CFLAGS)
modules_file_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_file_la_LIBADD = drivers/common/libfiles.la $(URING_LIBS)

man_MANS += man/sbk-file.7
TESTS += tests/conformance/file.sh tests/file/claims.sh tests/file/cleanup.sh \
    tests/file/device.sh tests/file/engines.sh tests/file/findings.sh tests/file/jobs.sh \
    tests/file/layout.sh tests/file/options.sh tests/file/ranges.sh \
    tests/file/room.sh tests/file/safety.sh
