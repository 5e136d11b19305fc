AC_PREREQ([2.69])
AC_INIT([bindcheck], [1.0.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB

AS_CASE([$host_os], [linux*], [],
  [AC_MSG_ERROR([bindcheck reads Linux's /proc, which $host_os does not have])])
AS_IF([test "$cross_compiling" != yes && test ! -r /proc/self/stat],
  [AC_MSG_ERROR([bindcheck needs Linux's /proc, which is not mounted here])])

AC_CHECK_FUNCS([sched_getcpu])
AC_SEARCH_LIBS([ceil], [m])

m4_ifndef([PKG_PROG_PKG_CONFIG],
  [m4_fatal([pkg-config is missing (Debian: pkg-config; Fedora: pkgconf)])])
PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1], [],
  [AC_MSG_ERROR([hwloc 2.1 or later is missing (Debian: libhwloc-dev; Fedora: hwloc-devel).
If it is in an unusual prefix, add its lib/pkgconfig to PKG_CONFIG_PATH.])])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.10], [],
  [AC_MSG_ERROR([Jansson 2.10 or later is missing (Debian: libjansson-dev; Fedora: jansson-devel).
If it is in an unusual prefix, add its lib/pkgconfig to PKG_CONFIG_PATH.])])
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_OPENMP
AS_IF([test "$enable_openmp" != no && test "$ac_cv_prog_c_openmp" = unsupported],
  [AC_MSG_ERROR([$CC has no OpenMP (Debian, for clang: libomp-dev).
Use --disable-openmp to build without it.])])

AC_ARG_VAR([MPICC], [the MPI compiler wrapper])
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--without-mpi], [merge ranks through files only, as --no-mpi does])])
AS_IF([test "$with_mpi" != no], [BINDCHECK_MPI], [MPICC=none])
AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" != no])

# A compute node has no LD_LIBRARY_PATH for a prefix that only the build knew.
AC_DEFUN([ADD_RPATH], [for flag in $$1; do
  AS_CASE([$flag], [-L/usr/lib* | -L/lib* | */stubs], [],
    [-L/*], [$1="$$1 -Wl,-rpath,${flag@%:@-L}"])
done])
AS_IF([test "$cross_compiling" != yes],
  [ADD_RPATH([HWLOC_LIBS])
   ADD_RPATH([JANSSON_LIBS])
   ADD_RPATH([CHECK_LIBS])
   ADD_RPATH([MPI_LIBS])])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [for developers: strict warnings, as errors])])
AS_IF([test "$enable_werror" = yes],
  [WARNING_CFLAGS="-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 \
-Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings \
-Wno-missing-field-initializers -Wno-format-nonliteral"
   # hwloc's inline functions are not ours to mend.
   HWLOC_CFLAGS=`echo " $HWLOC_CFLAGS" | sed 's/ -I/ -isystem /g'`])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([compiler: $CC; MPI: $MPICC; OpenMP: ${OPENMP_CFLAGS:-none}])
AS_IF([test "$have_check" = no], [AC_MSG_WARN([
***
*** Check is missing (Debian: check; Fedora: check-devel).
*** bindcheck will build, but `make check` will SKIP THE UNIT TESTS.
***])])
