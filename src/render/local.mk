libbindcheck_a_SOURCES += \
	src/render/assets.h \
	src/render/block.c \
	src/render/block.h \
	src/render/cells.c \
	src/render/cells.h \
	src/render/csv.c \
	src/render/findings.c \
	src/render/findings.h \
	src/render/floorplan.c \
	src/render/floorplan.h \
	src/render/fold.c \
	src/render/fold.h \
	src/render/folding.c \
	src/render/folding.h \
	src/render/grid.c \
	src/render/grid.h \
	src/render/html.c \
	src/render/html_figures.c \
	src/render/html_findings.c \
	src/render/html_table.c \
	src/render/json.c \
	src/render/junit.c \
	src/render/listing.c \
	src/render/listing.h \
	src/render/map.c \
	src/render/mpich.c \
	src/render/page.c \
	src/render/page.h \
	src/render/policy.c \
	src/render/remarks.c \
	src/render/remarks.h \
	src/render/render.c \
	src/render/render.h \
	src/render/rows.c \
	src/render/rows.h \
	src/render/strain.c \
	src/render/strain.h \
	src/render/table.c \
	src/render/zones.c \
	src/render/zones.h

html_assets = $(srcdir)/src/render/report.css $(srcdir)/src/render/report.js
EXTRA_DIST += src/render/embed src/render/report.css src/render/report.js
nodist_libbindcheck_a_SOURCES = assets.c
MOSTLYCLEANFILES = assets.c assets.c.new
assets.c: $(srcdir)/src/render/embed $(html_assets)
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/render/embed $(html_assets) >$@.new && mv $@.new $@
