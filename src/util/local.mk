libbindcheck_a_SOURCES += \
	src/util/arena.c \
	src/util/arena.h \
	src/util/buf.c \
	src/util/buf.h \
	src/util/clock.c \
	src/util/clock.h \
	src/util/dict.c \
	src/util/dict.h \
	src/util/errmsg.c \
	src/util/errmsg.h \
	src/util/file.c \
	src/util/file.h \
	src/util/hostlist.c \
	src/util/hostlist.h \
	src/util/pmi.c \
	src/util/pmi.h \
	src/util/ranges.c \
	src/util/ranges.h \
	src/util/status.h \
	src/util/text.c \
	src/util/text.h \
	src/util/xalloc.c \
	src/util/xalloc.h
