TESTS += tests/host/client.sh tests/host/device.sh tests/host/quota.sh tests/host/scripted.sh \
    tests/host/shown.sh

if HAVE_CHECK
check_PROGRAMS += tests/host/sampler.test
TESTS += tests/host/sampler.test
tests_host_sampler_test_SOURCES = tests/host/sampler.c
tests_host_sampler_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
endif
