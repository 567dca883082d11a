# Each page is written as man/NAME.Nin; its options come from the program or driver itself.
SUFFIXES = .1in .5in .7in .1 .5 .7
MAKE_MAN = $(MKDIR_P) man && $(srcdir)/build-aux/make-man $(VERSION)

.1in.1:
	$(AM_V_GEN)$(MAKE_MAN) $< >$@.new && mv $@.new $@
.5in.5:
	$(AM_V_GEN)$(MAKE_MAN) $< >$@.new && mv $@.new $@
.7in.7:
	$(AM_V_GEN)$(MAKE_MAN) $< >$@.new && mv $@.new $@

$(man_MANS): $(bin_PROGRAMS) $(driver_LTLIBRARIES) sbk-env

man_MANS += man/sbk.7
TESTS += tests/manual/pages.sh tests/manual/recipes.sh
