bin_PROGRAMS += bin/sbk bin/sbm
bin_sbk_SOURCES = src/sbk/sbk.c
bin_sbk_LDADD = lib/libsbk.la
bin_sbm_SOURCES = src/sbk/sbm.c
bin_sbm_LDADD = lib/libsbk.la
