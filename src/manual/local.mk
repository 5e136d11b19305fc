# The filled files are committed, so that a cross-build need not run anything.
check_PROGRAMS += fill-manual
fill_manual_SOURCES = \
	src/manual/completion.c \
	src/manual/main.c \
	src/manual/man.c \
	src/manual/markdown.c \
	src/manual/parts.c \
	src/manual/parts.h

.PHONY: update-manual
update-manual: fill-manual$(EXEEXT)
	for file in $$(grep -l 'BEGIN GENERATED [a-z]*-' $(srcdir)/man/* $(srcdir)/docs/*.md \
	        $(srcdir)/share/*.bash); do \
	    ./fill-manual $$file >filled.tmp && cp filled.tmp $$file || exit; \
	done; rm -f filled.tmp
