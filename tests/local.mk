TESTS =
check_PROGRAMS = scale-bench
EXTRA_PROGRAMS = fuzzer

scale_bench_SOURCES = tests/bench/scale.c

fuzz_sources = tests/fuzz/targets.c tests/fuzz/targets.h
fuzzer_SOURCES = $(fuzz_sources) tests/fuzz/fuzzer.c
fuzzer_LDFLAGS = -fsanitize=fuzzer

if HAVE_CHECK
TESTS += unit-tests
check_PROGRAMS += unit-tests
endif
unit_tests_CPPFLAGS = $(AM_CPPFLAGS) -DCORPUS_DIR='"$(abs_srcdir)/tests/fuzz/corpus"'
unit_tests_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
unit_tests_LDADD = $(LDADD) $(CHECK_LIBS)
unit_tests_SOURCES = $(fuzz_sources) \
	tests/unit/main.c \
	tests/unit/scene.c \
	tests/unit/scene.h \
	tests/unit/test_corpus.c \
	tests/unit/test_devices_hwloc.c \
	tests/unit/test_nic_limits.c \
	tests/unit/test_observe.c \
	tests/unit/test_phases.c \
	tests/unit/test_properties.c \
	tests/unit/test_rules.c \
	tests/unit/test_text.c \
	tests/unit/unit.h
