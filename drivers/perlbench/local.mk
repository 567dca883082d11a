driver_LTLIBRARIES += modules/perlbench.la
modules_perlbench_la_SOURCES = drivers/perlbench/perlbench.c
modules_perlbench_la_LDFLAGS = $(DRIVER_LDFLAGS)
man_MANS += man/sbk-perlbench.7
