dist_man_MANS = man/bindcheck.1
dist_pkgdata_DATA = share/bindcheck-report.schema.json share/reframe_bindcheck.py

completiondir = $(datadir)/bash-completion/completions
moduledir = $(datadir)/modulefiles/bindcheck
EXTRA_DIST += share/bindcheck.bash share/modulefile.in

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)' '$(DESTDIR)$(moduledir)'
	$(INSTALL_DATA) $(srcdir)/share/bindcheck.bash '$(DESTDIR)$(completiondir)/bindcheck'
	sed -e "s|@[b]indir@|$$($(RELATIVE_TO)'$(moduledir)' '$(bindir)')|" \
	    -e "s|@[m]andir@|$$($(RELATIVE_TO)'$(moduledir)' '$(mandir)')|" \
	    -e 's|@[M]PICC@|$(MPICC)|' \
	    $(srcdir)/share/modulefile.in >'$(DESTDIR)$(moduledir)/$(VERSION)'
	chmod 644 '$(DESTDIR)$(moduledir)/$(VERSION)'

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/bindcheck' '$(DESTDIR)$(moduledir)/$(VERSION)'
