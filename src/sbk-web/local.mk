if HAVE_MICROHTTPD
if HAVE_JANSSON
bin_PROGRAMS += bin/sbk-web
bin_sbk_web_SOURCES = src/sbk-web/main.c \
    src/sbk-web/board.c src/sbk-web/board.h \
    src/sbk-web/desktop.c src/sbk-web/desktop.h \
    src/sbk-web/intake.c src/sbk-web/intake.h \
    src/sbk-web/site.c src/sbk-web/site.h
bin_sbk_web_LDADD = lib/libsbk.la $(MICROHTTPD_LIBS) $(JANSSON_LIBS)
endif
endif
