# BINDCHECK_MPI
# Sets MPI_CFLAGS and MPI_LIBS from the wrapper MPICC. Only the probe uses them,
# so the front end links no MPI, and everything is built by the one compiler.
AC_DEFUN([BINDCHECK_MPI], [
AC_CHECK_PROGS([MPICC], [mpicc mpicc.mpich mpicc.openmpi mpiicx], [$CC])
AC_ARG_VAR([MPI_CFLAGS], [compiler flags for MPI, in place of those of MPICC])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of those of MPICC])

AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS"], [
  mpi_line=`$MPICC -show 2>/dev/null || $MPICC --cray-print-opts=all 2>/dev/null`
  mpi_pair=no
  for flag in $mpi_line; do
    AS_CASE([$mpi_pair$flag],
      [yes*], [MPI_LIBS="$MPI_LIBS -Xlinker $flag" mpi_pair=no],
      [no-Xlinker], [mpi_pair=yes],
      [no-I/usr/include], [],
      [no-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${flag@%:@-I}"],
      [no-D*], [MPI_CFLAGS="$MPI_CFLAGS $flag"],
      [no-L* | no-l* | no-Wl,* | no-pthread | no/*.so | no/*.a],
        [MPI_LIBS="$MPI_LIBS $flag"])
  done])

AC_MSG_CHECKING([whether MPI programs link])
mpi_cflags_before=$CFLAGS mpi_libs_before=$LIBS
CFLAGS="$CFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Init(0, 0);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([MPI is missing, or MPICC=$MPICC does not work
(Debian: libmpich-dev or libopenmpi-dev; Fedora: mpich-devel or openmpi-devel).
Name your wrapper with MPICC=..., or use --without-mpi.])])
CFLAGS=$mpi_cflags_before LIBS=$mpi_libs_before
AC_DEFINE([HAVE_MPI], [1], [Define if the probe is built with MPI.])

# The probe trims Open MPI's start-up only if it can read its settings.
mpi_wrapper=`command -v $MPICC`
mpi_info=`AS_DIRNAME(["$mpi_wrapper"])`/ompi_info
mpi_path() {
  "$mpi_info" --parsable --path $[1] 2>/dev/null | sed -n "s/^path:$[1]://p"
}
AC_DEFINE_UNQUOTED([OPENMPI_SYSCONFDIR], ["`mpi_path sysconfdir`"],
  [Where Open MPI keeps its parameter files.])
AC_DEFINE_UNQUOTED([OPENMPI_LIBDIR], ["`mpi_path libdir`"],
  [Where that Open MPI's library is.])
])
