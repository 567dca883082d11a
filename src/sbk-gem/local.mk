lib_libsbk_la_SOURCES += lib/cli/gem.c lib/cli/gem.h

if HAVE_OPENSSL
bin_PROGRAMS += bin/sbk-gem
bin_sbk_gem_SOURCES = \
    src/sbk-gem/archive.c src/sbk-gem/archive.h \
    src/sbk-gem/briefing.c src/sbk-gem/briefing.h \
    src/sbk-gem/bundle.c src/sbk-gem/bundle.h \
    src/sbk-gem/cluster.c src/sbk-gem/cluster.h \
    src/sbk-gem/files.c src/sbk-gem/files.h \
    src/sbk-gem/plan.c src/sbk-gem/plan.h \
    src/sbk-gem/keeper.c src/sbk-gem/keeper.h \
    src/sbk-gem/launch.c src/sbk-gem/launch.h \
    src/sbk-gem/link.c src/sbk-gem/link.h \
    src/sbk-gem/loop.c src/sbk-gem/loop.h \
    src/sbk-gem/main.c \
    src/sbk-gem/manifest.c src/sbk-gem/manifest.h \
    src/sbk-gem/node.c src/sbk-gem/node.h \
    src/sbk-gem/nodes.c src/sbk-gem/nodes.h \
    src/sbk-gem/rsh.c \
    src/sbk-gem/script.c src/sbk-gem/script.h
bin_sbk_gem_LDADD = lib/libsbk.la $(SSH2_LIBS) $(OPENSSL_LIBS)
man_MANS += man/sbk-gem.1

if HAVE_SSH2
bin_sbk_gem_SOURCES += \
    src/sbk-gem/hostkeys.c src/sbk-gem/hostkeys.h \
    src/sbk-gem/login.c src/sbk-gem/login.h \
    src/sbk-gem/ssh.c
endif
endif

TESTS += \
    tests/gem/bare-host.sh \
    tests/gem/bundle.sh \
    tests/gem/cut-link.sh \
    tests/gem/faults.sh \
    tests/gem/login.sh \
    tests/gem/password.sh \
    tests/gem/run.sh \
    tests/gem/s3.sh \
    tests/gem/usage.sh

if HAVE_CHECK
check_PROGRAMS += tests/unit/gem-nodes.test
TESTS += tests/unit/gem-nodes.test
tests_unit_gem_nodes_test_SOURCES = tests/unit/gem-nodes.c src/sbk-gem/files.c src/sbk-gem/nodes.c
tests_unit_gem_nodes_test_LDADD = $(UNIT_LIBS)
endif
