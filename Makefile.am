AM_CPPFLAGS = -I$(top_srcdir)/src $(HWLOC_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = libbindcheck.a $(HWLOC_LIBS) $(JANSSON_LIBS)

noinst_LIBRARIES = libbindcheck.a
libbindcheck_a_SOURCES =
bin_PROGRAMS = bindcheck
pkglibexec_PROGRAMS =
check_PROGRAMS =
RELATIVE_TO = realpath -ms --relative-to=

dist_doc_DATA = README.md CHANGELOG.md LICENSE
pagesdir = $(docdir)/docs
dist_pages_DATA = \
	docs/architecture.md \
	docs/commands.md \
	docs/devices.md \
	docs/formats.md \
	docs/install.md \
	docs/launchers.md \
	docs/performance.md \
	docs/policies.md \
	docs/report-format.md \
	docs/report.png \
	docs/rules.md \
	docs/watching.md
EXTRA_DIST = scripts

include src/util/local.mk
include src/model/local.mk
include src/observe/local.mk
include src/judge/local.mk
include src/plan/local.mk
include src/render/local.mk
include src/watch/local.mk
include src/cli/local.mk
include src/probe/local.mk
include src/manual/local.mk
include share/local.mk
include tests/local.mk

# One small module does not warrant Libtool. It is loaded into applications, so
# it takes none of the libraries, nor a sanitizer from CFLAGS.
pkglibexec_SCRIPTS = bindcheck-ompt.so
EXTRA_DIST += src/ompt/tool.c
bindcheck-ompt.so: $(srcdir)/src/ompt/tool.c config.h
	$(AM_V_CCLD)$(CC) -I. $(AM_CFLAGS) -O2 -fPIC -shared -o $@ $(srcdir)/src/ompt/tool.c

# The front end finds its companions by a relative path, so the tree can move.
src/cli/companion.$(OBJEXT): install_paths.h
install_paths.h: Makefile
	$(AM_V_GEN)echo "#define BINDIR_TO_PKGLIBEXECDIR \"$$( \
	    $(RELATIVE_TO)'$(bindir)' '$(pkglibexecdir)')\"" >$@

CLEANFILES = bindcheck-ompt.so install_paths.h
