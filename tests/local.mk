# `make check MPIEXEC=mpiexec` includes the tests that need this MPI's launcher.
TESTS = tests/e2e/run
AM_TESTS_ENVIRONMENT = export BINDCHECK=bindcheck$(EXEEXT) MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)';
EXTRA_DIST += tests/bench/empty.c tests/cases tests/data tests/e2e tests/fuzz/corpus \
	tests/lab tests/packaging tests/programs

check_PROGRAMS += scale-bench
scale_bench_SOURCES = tests/bench/scale.c

EXTRA_PROGRAMS = fuzzer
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
	src/probe/tree.c \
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
	tests/unit/test_tree.c \
	tests/unit/unit.h
