if HAVE_LEVELDB
driver_LTLIBRARIES += modules/leveldb.la
modules_leveldb_la_SOURCES = drivers/leveldb/leveldb.c
modules_leveldb_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
modules_leveldb_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_leveldb_la_LIBADD = drivers/common/libcommon.la -lleveldb
man_MANS += man/sbk-leveldb.7
endif

TESTS += tests/conformance/leveldb.sh
