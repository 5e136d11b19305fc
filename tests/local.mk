TESTS =
check_PROGRAMS =

if HAVE_CHECK
TESTS += unit-tests
check_PROGRAMS += unit-tests
endif
unit_tests_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
unit_tests_LDADD = $(LDADD) $(CHECK_LIBS)
unit_tests_SOURCES = \
	tests/unit/main.c \
	tests/unit/unit.h
include tests/unit/devices.mk
