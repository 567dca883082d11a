bin_sbk_perl_SOURCES += \
    src/sbk-perl/publish/hlog.c \
    src/sbk-perl/publish/outbox.c src/sbk-perl/publish/outbox.h \
    src/sbk-perl/publish/publishers.h \
    src/sbk-perl/publish/syslog.c
bin_sbk_perl_LDADD += $(MICROHTTPD_LIBS)

if HAVE_JANSSON
bin_sbk_perl_SOURCES += \
    src/sbk-perl/publish/html.c \
    src/sbk-perl/publish/records.c src/sbk-perl/publish/records.h \
    src/sbk-perl/publish/records-hosts.c
endif

if HAVE_MICROHTTPD
bin_sbk_perl_SOURCES += \
    src/sbk-perl/publish/exposition.c src/sbk-perl/publish/exposition.h \
    src/sbk-perl/publish/metrics.c src/sbk-perl/publish/metrics.h \
    src/sbk-perl/publish/metrics-hosts.c \
    src/sbk-perl/publish/prometheus.c
if HAVE_JANSSON
bin_sbk_perl_SOURCES += src/sbk-perl/publish/console.c
endif
endif
