AC_PREREQ([2.69])
AC_INIT([SBK], [1.0.0], [], [sbk])
AC_CONFIG_SRCDIR([include/sbk/driver.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-extra-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_C_BIGENDIAN
LT_INIT([disable-static dlopen])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([POSIX threads are required])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([clock_gettime], [rt])
AC_SEARCH_LIBS([aio_read], [rt])
AC_SEARCH_LIBS([pow], [m])

# Some 32-bit processors leave 64-bit atomic operations to a library.
AC_CACHE_CHECK([whether 64-bit atomic operations are built in], [sbk_cv_atomics],
  [AC_LINK_IFELSE([AC_LANG_PROGRAM([[_Atomic long long count;]], [[return ++count == 0;]])],
     [sbk_cv_atomics=yes], [sbk_cv_atomics=no])])
AS_IF([test "$sbk_cv_atomics" = no], [LIBS="-latomic $LIBS"])

AC_CHECK_HEADER([zlib.h], [], [AC_MSG_ERROR([zlib is required: install zlib1g-dev])])
AC_SEARCH_LIBS([gzdopen], [z], [], [AC_MSG_ERROR([zlib is required: install zlib1g-dev])])

AC_ARG_ENABLE([linux],
  [AS_HELP_STRING([--disable-linux], [use only portable calls, on Linux too])], [],
  [AS_CASE([$host_os], [linux*], [enable_linux=yes], [enable_linux=no])])
AS_IF([test "$enable_linux" = yes], [
  AC_DEFINE([SBK_LINUX], [1], [Define to use calls that only Linux has.])
  AC_CHECK_HEADERS([linux/fs.h linux/fiemap.h])
  AC_CHECK_FUNCS([statx fallocate memfd_create])],
  [with_uring=no])
SBK_SUMMARY([Linux-only calls], [$enable_linux])

# They must be run to be sure: with musl they link, but cannot be loaded.
AC_CACHE_CHECK([for per-CPU function versions], [sbk_cv_target_clones],
  [AC_RUN_IFELSE([AC_LANG_PROGRAM(
     [[__attribute__((target_clones("avx512f", "avx2", "default"))) int f(void) { return 0; }]],
     [[return f();]])],
     [sbk_cv_target_clones=yes], [sbk_cv_target_clones=no], [sbk_cv_target_clones=no])])
AS_IF([test "$sbk_cv_target_clones" = yes],
  [AC_DEFINE([HAVE_TARGET_CLONES], [1], [Define if functions can have per-CPU versions.])])

# The x87 unit of 32-bit x86 keeps extra digits at the compiler's whim, so that equal numbers may
# differ. With SSE2 a stream gives the same report as on any other processor.
AC_CHECK_DECL([__i386__], [AC_SUBST([MATH_CFLAGS], ['-msse2 -mfpmath=sse'])])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [for developers: make warnings errors])])
WARN_CFLAGS=
AS_IF([test "$GCC" = yes], [WARN_CFLAGS='-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi'])
AS_IF([test "$enable_werror" = yes],
  [WARN_CFLAGS="$WARN_CFLAGS -Wconversion -Wshadow -Wstrict-prototypes -Wformat-security -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_ENABLE([optional],
  [AS_HELP_STRING([--disable-optional], [use only the libraries named by --with-NAME])],
  [test "$enableval" = no || enable_optional=auto], [enable_optional=auto])

SBK_LIBRARY([jansson], [JANSSON], [libjansson-dev], [JSON and HTML output], [jansson])
SBK_LIBRARY([yaml], [YAML], [libyaml-dev], [sbk-yal], [yaml-0.1])
SBK_LIBRARY([openssl], [OPENSSL], [libssl-dev], [shared keys and bundles], [openssl >= 1.1.1])
SBK_LIBRARY([ssh2], [SSH2], [libssh2-1-dev], [built-in SSH for sbk-gem], [libssh2])
SBK_LIBRARY([microhttpd], [MICROHTTPD], [libmicrohttpd-dev], [sbk-web and Prometheus metrics],
            [libmicrohttpd])
SBK_LIBRARY([uring], [URING], [liburing-dev], [the io_uring file engine], [liburing >= 2.0])
SBK_LIBRARY([s3], [S3], [libcurl4-openssl-dev libssl-dev libexpat1-dev libjansson-dev],
            [the S3 driver], [libcurl libcrypto expat jansson])
SBK_LIBRARY([redis], [REDIS], [libhiredis-dev], [the redis driver], [hiredis])
SBK_LIBRARY([memcached], [MEMCACHED], [libmemcached-dev], [the memcached driver], [libmemcached])
SBK_LIBRARY([kafka], [KAFKA], [librdkafka-dev], [the kafka driver], [rdkafka >= 1.7])
SBK_LIBRARY([nats], [NATS], [libnats-dev], [the nats driver], [libnats])
SBK_LIBRARY([rabbitmq], [RABBITMQ], [librabbitmq-dev], [the rabbitmq driver], [librabbitmq])
SBK_LIBRARY([postgresql], [POSTGRESQL], [libpq-dev], [the postgresql driver], [libpq >= 14])
SBK_LIBRARY([mysql], [MYSQL], [libmariadb-dev], [the mysql driver], [libmariadb])
SBK_LIBRARY([sqlite], [SQLITE], [libsqlite3-dev], [the sqlite driver], [sqlite3])
SBK_LIBRARY([rocksdb], [ROCKSDB], [librocksdb-dev], [the rocksdb driver], [rocksdb])
SBK_OPTIONAL([leveldb], [LEVELDB], [libleveldb-dev], [the leveldb driver],
  [AC_CHECK_HEADER([leveldb/c.h], [AC_CHECK_LIB([leveldb], [leveldb_open], [have_leveldb=yes])])])
SBK_LIBRARY([mongodb], [MONGODB], [libmongoc-dev], [the mongodb driver], [libmongoc-1.0])
SBK_LIBRARY([check], [CHECK], [check], [unit tests], [check])

# Its pkg-config file asks for a C++ standard, which a C compiler refuses.
ROCKSDB_CFLAGS=`echo "$ROCKSDB_CFLAGS" | sed 's/-std=[[^ ]]*//g'`

AC_CONFIG_FILES([Makefile sbk.pc:build-aux/sbk.pc.in])
AC_CONFIG_FILES([sbk-env:build-aux/sbk-env.in], [chmod +x sbk-env])
AC_OUTPUT

AC_MSG_NOTICE([SBK $VERSION will be built with:$sbk_summary])
