# Code that drivers share. A driver that links it has lib/libbase.la too.
noinst_LTLIBRARIES += drivers/common/libcommon.la
drivers_common_libcommon_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
drivers_common_libcommon_la_LIBADD = lib/libbase.la
drivers_common_libcommon_la_SOURCES = \
    drivers/common/cache.c drivers/common/cache.h \
    drivers/common/census.c drivers/common/census.h \
    drivers/common/claim.c drivers/common/claim.h \
    drivers/common/directory.c drivers/common/directory.h \
    drivers/common/embedded-description.c \
    drivers/common/embedded.c drivers/common/embedded.h \
    drivers/common/key.c drivers/common/key.h \
    drivers/common/lease.c drivers/common/lease.h \
    drivers/common/pipeline.c drivers/common/pipeline.h \
    drivers/common/settings.c drivers/common/settings.h \
    drivers/common/sql-dependents.c \
    drivers/common/sql-description.c \
    drivers/common/sql-locks.c drivers/common/sql-locks.h \
    drivers/common/sql-table.c \
    drivers/common/sql.c drivers/common/sql.h \
    drivers/common/store.c drivers/common/store.h \
    drivers/common/survey.c \
    drivers/common/untimed.c \
    drivers/common/url.c drivers/common/url.h

man_MANS += man/sbk-stores.7

if HAVE_CHECK
check_PROGRAMS += tests/unit/stores.test
TESTS += tests/unit/stores.test
tests_unit_stores_test_SOURCES = tests/unit/stores.c
tests_unit_stores_test_CPPFLAGS = $(DRIVER_CPPFLAGS)
tests_unit_stores_test_LDADD = drivers/common/libcommon.la $(UNIT_LIBS)
endif
