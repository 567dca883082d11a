# SBK_SUMMARY(label, result): adds a line to the list that ends configure.
AC_DEFUN([SBK_SUMMARY], [sbk_summary="$sbk_summary
`printf '  %-42s %s' "$1" "$2"`"])

# SBK_OPTIONAL(name, PREFIX, Debian package, what it gives, test)
# Adds --with-name, and defines HAVE_PREFIX for C and for Automake. `test` sets have_name to yes
# or no. A library that was asked for by name must be found.
AC_DEFUN([SBK_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [],
              [with_$1=$enable_optional])
  have_$1=no
  AS_IF([test "$with_$1" != no], [$5])
  AS_CASE([$have_$1:$with_$1],
    [yes:*], [AC_DEFINE([HAVE_$2], [1], [Define to build $4.])
              SBK_SUMMARY([$4], [yes])],
    [no:yes], [AC_MSG_ERROR([--with-$1 needs the package $3])],
    [no:no], [SBK_SUMMARY([$4], [no (switched off)])],
    [SBK_SUMMARY([$4], [no (install $3)])])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])

# SBK_LIBRARY(name, PREFIX, Debian package, what it gives, pkg-config modules)
# Also sets PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([SBK_LIBRARY], [
  SBK_OPTIONAL([$1], [$2], [$3], [$4], [
    PKG_CHECK_MODULES([$2], [$5], [have_$1=yes], [have_$1=no])
    # Warnings about another project's headers are not ours to mend.
    $2_CFLAGS=`echo " $[]$2_CFLAGS" | sed 's/ -I/ -isystem /g'`])
])
