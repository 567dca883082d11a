#!/bin/sh
# An installed tree works wherever it is moved, and the manual's driver builds against it.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need cc make pkg-config

MAKEFLAGS='' make -s -C "$SBK_BUILDDIR" install DESTDIR="$PWD/stage" >install.log 2>&1 ||
    fail "make install: $(tail install.log)"
mv stage moved
unset SBK_DRIVER_PATH
PATH=$(dirname "$(find "$PWD/moved" -path '*/bin/sbk-run')"):$PATH

case_of 'the pipeline'
sbk-run -class file -records 100 | sbk-perl -csv >out
expect_text out ',Total,.*,File,Writing,'

case_of 'a driver outside the tree'
sed -n '/source: entropy.c/,/^\.EE/{/^\.[\\E]/d; s/\\-/-/g; p;}' \
    "$SBK_SRCDIR/man/sbk-driver.7in" >entropy.c
flags=$(PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_SYSROOT_DIR=$PWD/moved \
    pkg-config --cflags "$(find moved -name sbk.pc)")
# shellcheck disable=SC2086 # both are lists of words
${CC:-cc} -shared -fPIC $flags -o entropy.so entropy.c
export SBK_DRIVER_PATH=.
expect_exit 0 sbk -class entropy -readers 2 -size 256 -records 1000
expect_text out '^read: 1000 records'
expect_exit 2 sbk -class entropy -readers 2
expect_text err '256 at most'

case_of "the manual's asynchronous driver"
sed -n '/source: echo.c/,/^\.EE/{/^\.[\\E]/d; s/\\-/-/g; p;}' \
    "$SBK_SRCDIR/man/sbk-driver.7in" >echo.c
# shellcheck disable=SC2086 # both are lists of words
${CC:-cc} -shared -fPIC $flags -o echo.so echo.c
expect_exit 0 sbk -class echo -async-depth 8 -records 100
expect_text out '^write: 100 records'

# variant STATEMENTS: builds a driver that changes its description by those before it returns it.
variant() {
    cat >variant.c <<END
#include <sbk/driver.h>
static void execute(void *worker, sbk_request *request) { (void)worker; (void)request; }
static struct { sbk_operation known; long later; } operations[3] = {{{"write", SBK_CREATES, SBK_OP_WRITE}}, {{"read", SBK_READS}}};
static sbk_driver driver = {SBK_DRIVER_SIZES, .title = "Variant", .execute = execute};
const sbk_driver *sbk_driver_entry(void)
{
    driver.operations = &operations->known;
    driver.operation_size = sizeof *operations;
    $1;
    return &driver;
}
END
    # shellcheck disable=SC2086 # both are lists of words
    ${CC:-cc} -shared -fPIC $flags -o variant.so variant.c
}

case_of 'a table may have larger elements, but a field that is set must be known'
variant ''
expect_exit 0 sbk -class variant -readers 1 -records 5
expect_text out '^read: 5 records'
variant 'operations[1].later = 1'
expect_exit 2 sbk -class variant
expect_text err 'needs a later version'

case_of 'a driver of interface 1 is told how to upgrade'
variant 'driver.abi = 1'
expect_exit 2 sbk -class variant
expect_text err 'interface 1.*UPGRADING in sbk-driver'

case_of 'a driver that was not built names its package'
find moved -name redis.so -exec rm {} +
expect_exit 2 sbk-run -class Redis
expect_text err 'install libhiredis-dev'
