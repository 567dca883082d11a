#!/bin/sh
# The Debian package builds from the tarball, and what it holds works.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
need dpkg-buildpackage dh

unpack_release
hide_autotools
quietly env DEB_BUILD_OPTIONS=noopt source/contrib/debian/build sbk.tar.gz
rm -rf source
dpkg-deb -x sbk_*.deb root
expect_main_job "$PWD/root/usr/bin"

case_of 'every driver and program, with its manual and completion'
for driver in "$SBK_BUILDDIR"/modules/*.la; do
    name=$(basename "$driver" .la)
    expect_exit 0 env -i root/usr/bin/sbk-run -class "$name" -help
    gzip -t "root/usr/share/man/man7/sbk-$name.7.gz"
done
for program in "$SBK_BUILDDIR"/bin/*; do
    name=${program##*/}
    expect_exit 0 env -i "root/usr/bin/$name" -help
    ls -L "root/usr/share/man/man1/$name.1.gz" "root/usr/share/bash-completion/completions/$name"
done
expect_equal "$(find root -name '*.la')" '' "Libtool's files"

case_of 'it depends on the libraries that it uses'
dpkg-deb -f sbk_*.deb Depends >depends
for library in zlib1g libcurl liburing libpq; do expect_text depends "$library"; done
