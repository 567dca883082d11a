bin_PROGRAMS += bin/sbk bin/sbm
bin_sbk_SOURCES = src/sbk/sbk.c
bin_sbk_LDADD = lib/libsbk.la
bin_sbm_SOURCES = src/sbk/sbm.c
bin_sbm_LDADD = lib/libsbk.la

man_MANS += man/sbk.1 man/sbm.1

# Bash looks for a file named after the command, so every program gets a link to the one script.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = contrib/completion/sbk.bash

install-data-hook:
	cd '$(DESTDIR)$(completiondir)' && for program in $(bin_PROGRAMS); do \
	    rm -f "$${program#bin/}" && $(LN_S) sbk.bash "$${program#bin/}" || exit; \
	done

uninstall-hook:
	for program in $(bin_PROGRAMS); do rm -f '$(DESTDIR)$(completiondir)'/"$${program#bin/}"; done

TESTS += \
    tests/cli/completion.sh \
    tests/cli/files.sh \
    tests/cli/help.sh \
    tests/cli/jobs.sh \
    tests/cli/jobs-stores.sh \
    tests/cli/replace.sh \
    tests/cli/routing.sh \
    tests/cli/sbm.sh \
    tests/cli/secrets.sh \
    tests/cli/signals.sh
