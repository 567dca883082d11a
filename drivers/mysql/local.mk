if HAVE_MYSQL
driver_LTLIBRARIES += modules/mysql.la
modules_mysql_la_SOURCES = \
    drivers/mysql/dialect.c \
    drivers/mysql/mysql.c \
    drivers/mysql/mysql_driver.h \
    drivers/mysql/session.c \
    drivers/mysql/settings.c
modules_mysql_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(MYSQL_CFLAGS)
modules_mysql_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_mysql_la_LIBADD = drivers/common/libcommon.la $(MYSQL_LIBS)
man_MANS += man/sbk-mysql.7
endif

TESTS += tests/conformance/mysql.sh
