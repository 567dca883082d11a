lib_libsbk_la_SOURCES += lib/cli/publish.c lib/cli/publish.h lib/web/page.h \
    lib/web/http.h lib/web/rendezvous.h

# Each script follows those that it imports.
PAGE_PARTS = \
    lib/web/page/layout.css lib/web/page/plot.css lib/web/page/dom.js \
    lib/web/page/format.js lib/web/page/scale.js lib/web/page/plot.js \
    lib/web/page/lines.js lib/web/page/table.js lib/web/page/run.js \
    lib/web/page/timeline.js lib/web/page/hosts.js \
    lib/web/page/heatmap.js lib/web/page/charts.js lib/web/page/summary.js \
    lib/web/page/details.js lib/web/page/report.js lib/web/page/document.js \
    lib/web/page/shell.js lib/web/page/live.js lib/web/page/main.js
EXTRA_DIST += build-aux/make-page lib/web/page/page.html lib/web/page/types.js $(PAGE_PARTS) \
    eslint.config.mjs package.json package-lock.json tsconfig.json
CLEANFILES += page-markup.c

page-markup.c: build-aux/make-page lib/web/page/page.html $(PAGE_PARTS)
	$(AM_V_GEN)$(srcdir)/build-aux/make-page $(srcdir) lib/web/page/page.html $(PAGE_PARTS) \
	    >$@.new && mv $@.new $@

if HAVE_JANSSON
lib_libsbk_la_SOURCES += lib/web/page.c
nodist_lib_libsbk_la_SOURCES = page-markup.c
endif
if HAVE_MICROHTTPD
lib_libsbk_la_SOURCES += lib/web/http.c lib/web/rendezvous.c
endif
