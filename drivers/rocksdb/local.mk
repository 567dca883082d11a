if HAVE_ROCKSDB
driver_LTLIBRARIES += modules/rocksdb.la
modules_rocksdb_la_SOURCES = drivers/rocksdb/rocksdb.c
modules_rocksdb_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(ROCKSDB_CFLAGS)
modules_rocksdb_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_rocksdb_la_LIBADD = drivers/common/libcommon.la $(ROCKSDB_LIBS)
man_MANS += man/sbk-rocksdb.7
endif

TESTS += tests/conformance/rocksdb.sh
