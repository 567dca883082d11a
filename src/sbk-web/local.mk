if HAVE_MICROHTTPD
if HAVE_JANSSON
bin_PROGRAMS += bin/sbk-web
bin_sbk_web_SOURCES = src/sbk-web/main.c \
    src/sbk-web/board.c src/sbk-web/board.h \
    src/sbk-web/desktop.c src/sbk-web/desktop.h \
    src/sbk-web/intake.c src/sbk-web/intake.h \
    src/sbk-web/site.c src/sbk-web/site.h
bin_sbk_web_LDADD = lib/libsbk.la $(MICROHTTPD_LIBS) $(JANSSON_LIBS)
man_MANS += man/sbk-web.1
endif
endif

man_MANS += man/sbk-outputs.7
check_PROGRAMS += tests/web/story.helper
tests_web_story_helper_SOURCES = tests/web/story.c
tests_web_story_helper_LDADD = lib/libsbk.la
if HAVE_JANSSON
check_PROGRAMS += tests/web/document.helper
tests_web_document_helper_SOURCES = tests/web/document.c
tests_web_document_helper_LDADD = lib/libsbk.la $(JANSSON_LIBS)
endif
TESTS += tests/web/console.sh tests/web/hlog.sh tests/web/live.sh tests/web/page.sh \
    tests/web/prometheus.sh tests/web/syslog.sh tests/web/token.sh
