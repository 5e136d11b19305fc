# The probe parses the same options, and delivers the same reports.
libbindcheck_a_SOURCES += \
	src/cli/deliver.c \
	src/cli/deliver.h \
	src/cli/handover.c \
	src/cli/handover.h \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/intent.c \
	src/cli/intent.h \
	src/cli/option_table.c \
	src/cli/options.c \
	src/cli/options.h

bindcheck_SOURCES = \
	src/cli/commands.h \
	src/cli/companion.c \
	src/cli/companion.h \
	src/cli/explain.c \
	src/cli/main.c \
	src/cli/plan.c \
	src/cli/preview.c \
	src/cli/probe.c \
	src/cli/ps.c \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/sketch.c \
	src/cli/sketch.h
