libbindcheck_a_SOURCES += \
	src/render/block.c \
	src/render/block.h \
	src/render/cells.c \
	src/render/cells.h \
	src/render/csv.c \
	src/render/findings.c \
	src/render/findings.h \
	src/render/fold.c \
	src/render/fold.h \
	src/render/folding.c \
	src/render/folding.h \
	src/render/json.c \
	src/render/junit.c \
	src/render/listing.c \
	src/render/listing.h \
	src/render/mpich.c \
	src/render/policy.c \
	src/render/remarks.c \
	src/render/remarks.h \
	src/render/render.c \
	src/render/render.h \
	src/render/rows.c \
	src/render/rows.h \
	src/render/strain.c \
	src/render/strain.h \
	src/render/table.c
