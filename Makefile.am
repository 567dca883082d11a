ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/lib -I$(srcdir)/src \
    -DSBK_BINDIR='"$(bindir)"' -DSBK_DRIVERDIR='"$(driverdir)"' \
    $(JANSSON_CFLAGS) $(OPENSSL_CFLAGS) $(YAML_CFLAGS) $(SSH2_CFLAGS) $(MICROHTTPD_CFLAGS) \
    $(CHECK_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(MATH_CFLAGS) $(WARN_CFLAGS)
AM_LDFLAGS = -pthread
AM_TESTS_ENVIRONMENT = CC='$(CC)'; export CC;

driverdir = $(pkglibdir)
DRIVER_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/drivers
DRIVER_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -shared \
    -export-symbols-regex '^sbk_driver_entry$$'

pkginclude_HEADERS = include/sbk/driver.h include/sbk/error.h include/sbk/option.h
pkgconfig_DATA = sbk.pc

# Each fragment adds to these.
bin_PROGRAMS =
driver_LTLIBRARIES =
noinst_LTLIBRARIES = lib/libsbk.la
lib_libsbk_la_SOURCES =
man_MANS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
LONG_TESTS =
BUILT_SOURCES =
CLEANFILES = $(man_MANS)
EXTRA_DIST = LICENSE bootstrap build-aux/make-man

# Programs link lib/libsbk.la, which is all of lib/. Drivers link only lib/libbase.la.
lib_libsbk_la_LIBADD = lib/libbase.la

include lib/base/local.mk
include lib/stream/local.mk
include lib/loader/local.mk
include lib/options/local.mk
include lib/workload/local.mk
include lib/pipeline/local.mk
include lib/histogram/local.mk
include lib/stats/local.mk
include lib/merge/local.mk
include lib/web/local.mk
include src/sbk-run/local.mk
include src/sbk-perl/local.mk
include src/sbk-dump/local.mk
include src/sbk/local.mk
include src/sbk-yal/local.mk
include src/sbk-aggregate/local.mk
include src/sbk-gem/local.mk
include src/sbk-web/local.mk
include src/sbk-compare/local.mk
include src/sbk-sweep/local.mk
include drivers/perlbench/local.mk
include drivers/null/local.mk
include drivers/file/local.mk
include drivers/queue/local.mk
include drivers/csv/local.mk
include drivers/s3/local.mk
include drivers/common/local.mk
include drivers/redis/local.mk
include drivers/memcached/local.mk
include drivers/rocksdb/local.mk
include drivers/leveldb/local.mk
include drivers/mongodb/local.mk
include drivers/sqlite/local.mk
include drivers/postgresql/local.mk
include drivers/mysql/local.mk
include drivers/kafka/local.mk
include drivers/nats/local.mk
include drivers/rabbitmq/local.mk
include tests/conformance/local.mk
include tests/fuzz/local.mk
include tests/faults/local.mk
include tests/host/local.mk
include tests/ship/local.mk
include tests/local.mk
include man/local.mk

# These folders are shipped whole, so that no script, fixture or page can be forgotten.
SHIPPED_FOLDERS = contrib man tests

dist-hook:
	cd $(srcdir) && find $(SHIPPED_FOLDERS) -type f ! -path '*/.*' ! -path '*/node_modules/*' \
	    ! -name '*.o' ! -name '*.l[ao]' ! -name '*.log' ! -name '*.trs' ! -name '*.test' \
	    ! -name '*.helper' ! -name '*.pyc' ! -name '*.[1-8]' | \
	    tar -cf - -T - | (cd $(abs_top_builddir) && cd $(distdir) && chmod -R u+w . && tar -xf -)
	if test -e $(srcdir)/.git; then \
	    git -C $(srcdir) log --date=short --format='%ad  %an%n%n%w(0,8,8)%B' \
	        >$(distdir)/ChangeLog.new && mv -f $(distdir)/ChangeLog.new $(distdir)/ChangeLog; \
	fi
