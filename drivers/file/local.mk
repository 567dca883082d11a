driver_LTLIBRARIES += modules/file.la
modules_file_la_SOURCES = \
    drivers/file/aio.c drivers/file/contents.c drivers/file/direct.c drivers/file/driver.c \
    drivers/file/file.h drivers/file/files.c drivers/file/guard.c drivers/file/layout.c \
    drivers/file/mmap.c drivers/file/platform.c drivers/file/platform.h drivers/file/stream.c \
    drivers/file/uring.c drivers/file/worker.c drivers/file/worker.h
modules_file_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(URING_CFLAGS)
modules_file_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_file_la_LIBADD = lib/libbase.la $(URING_LIBS)

man_MANS += man/sbk-file.7
TESTS += tests/conformance/file.sh tests/file/device.sh tests/file/engines.sh \
    tests/file/findings.sh tests/file/layout.sh tests/file/safety.sh
