probe_sources = \
	src/probe/self.c \
	src/probe/self.h \
	src/probe/team.c \
	src/probe/team.h

pkglibexec_PROGRAMS += bindcheck-probe-no-mpi
bindcheck_probe_no_mpi_SOURCES = $(probe_sources) src/probe/main_no_mpi.c
bindcheck_probe_no_mpi_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -pthread

if HAVE_MPI
pkglibexec_PROGRAMS += bindcheck-probe
endif
bindcheck_probe_SOURCES = $(probe_sources) \
	src/probe/gather.c \
	src/probe/gather.h \
	src/probe/main_mpi.c \
	src/probe/openmpi.c \
	src/probe/openmpi.h \
	src/probe/tree.c \
	src/probe/tree.h \
	src/probe/world.c \
	src/probe/world.h
bindcheck_probe_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -pthread $(MPI_CFLAGS)
bindcheck_probe_LDADD = $(LDADD) $(MPI_LIBS) -ldl
