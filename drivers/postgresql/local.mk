if HAVE_POSTGRESQL
driver_LTLIBRARIES += modules/postgresql.la
modules_postgresql_la_SOURCES = \
    drivers/postgresql/dialect.c \
    drivers/postgresql/postgresql.c \
    drivers/postgresql/postgresql.h \
    drivers/postgresql/session.c
modules_postgresql_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(POSTGRESQL_CFLAGS)
modules_postgresql_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_postgresql_la_LIBADD = drivers/common/libcommon.la $(POSTGRESQL_LIBS)
man_MANS += man/sbk-postgresql.7
endif

TESTS += tests/conformance/postgresql.sh
