libbindcheck_a_SOURCES += \
	src/plan/beside.c \
	src/plan/beside.h \
	src/plan/divide.c \
	src/plan/divide.h \
	src/plan/gpus.c \
	src/plan/gpus.h \
	src/plan/line.c \
	src/plan/plan.c \
	src/plan/plan.h \
	src/plan/runs.c \
	src/plan/runs.h \
	src/plan/spell.c \
	src/plan/spell.h
