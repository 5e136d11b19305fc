libbindcheck_a_SOURCES += \
	src/observe/cgroup.c \
	src/observe/cgroup.h \
	src/observe/devices.c \
	src/observe/devices.h \
	src/observe/env.c \
	src/observe/env.h \
	src/observe/foreign.c \
	src/observe/foreign.h \
	src/observe/launch.c \
	src/observe/launch.h \
	src/observe/machine.c \
	src/observe/machine.h \
	src/observe/memory.c \
	src/observe/memory.h \
	src/observe/openmp.c \
	src/observe/openmp.h \
	src/observe/process.c \
	src/observe/process.h \
	src/observe/procfs.c \
	src/observe/procfs.h
