# The libFuzzer targets. Only tests/fuzz/sanitize builds them, with clang.
FUZZERS = tests/fuzz/description.helper \
    tests/fuzz/bundle.helper tests/fuzz/hello.helper tests/fuzz/import.helper \
    tests/fuzz/merge.helper tests/fuzz/object-file.helper tests/fuzz/options.helper \
    tests/fuzz/report.helper tests/fuzz/s3.helper
EXTRA_PROGRAMS = $(FUZZERS)

# The programs' and the driver's own objects, as archives: a target takes only what it lacks, so
# its main and its stand-in for HTTP win.
EXTRA_LIBRARIES = tests/fuzz/libprograms.a
tests_fuzz_libprograms_a_SOURCES = src/sbk-gem/files.c src/sbk-gem/manifest.c
tests_fuzz_libprograms_a_LIBADD = $(bin_sbk_dump_OBJECTS) $(bin_sbk_perl_OBJECTS) \
    $(bin_sbk_run_OBJECTS)
tests_fuzz_libprograms_a_DEPENDENCIES = $(tests_fuzz_libprograms_a_LIBADD)
EXTRA_LTLIBRARIES = tests/fuzz/libfuzz.la
tests_fuzz_libfuzz_la_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
    tests/fuzz/replay.c tests/fuzz/replay.h
tests_fuzz_libfuzz_la_CPPFLAGS = $(DRIVER_CPPFLAGS)
tests_fuzz_libfuzz_la_LIBADD = $(modules_s3_la_OBJECTS)
tests_fuzz_libfuzz_la_DEPENDENCIES = $(modules_s3_la_OBJECTS)

FUZZ_LIBS = tests/fuzz/libprograms.a tests/fuzz/libfuzz.la src/sbk-run/libparts.la \
    drivers/common/libcommon.la lib/libsbk.la $(S3_LIBS)
FUZZ_LINKING = $(AM_LDFLAGS) -fsanitize=fuzzer

tests_fuzz_bundle_helper_SOURCES = tests/fuzz/bundle.c
tests_fuzz_bundle_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_bundle_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_description_helper_SOURCES = tests/fuzz/description.c
tests_fuzz_description_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_description_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_hello_helper_SOURCES = tests/fuzz/hello.c tests/fuzz/mutate.c
tests_fuzz_hello_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_hello_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_import_helper_SOURCES = tests/fuzz/import.c
tests_fuzz_import_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_import_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_merge_helper_SOURCES = tests/fuzz/merge.c tests/fuzz/mutate.c
tests_fuzz_merge_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_merge_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_object_file_helper_SOURCES = tests/fuzz/object-file.c
tests_fuzz_object_file_helper_CPPFLAGS = $(DRIVER_CPPFLAGS)
tests_fuzz_object_file_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_object_file_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_options_helper_SOURCES = tests/fuzz/options.c
tests_fuzz_options_helper_CPPFLAGS = $(DRIVER_CPPFLAGS)
tests_fuzz_options_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_options_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_report_helper_SOURCES = tests/fuzz/report.c tests/fuzz/mutate.c
tests_fuzz_report_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_report_helper_LDFLAGS = $(FUZZ_LINKING)
tests_fuzz_s3_helper_SOURCES = tests/fuzz/s3.c
tests_fuzz_s3_helper_LDADD = $(FUZZ_LIBS)
tests_fuzz_s3_helper_LDFLAGS = $(FUZZ_LINKING)

fuzzers: $(FUZZERS)

list-tests:
	@printf '%s\n' $(TESTS)

.PHONY: fuzzers list-tests

TESTS += tests/format-1/data.sh tests/format-1/read.sh \
    tests/limits/run.sh tests/limits/s3.sh tests/limits/stream.sh \
    tests/limits/text.sh
LONG_TESTS += tests/fuzz/sanitize-all.sh
