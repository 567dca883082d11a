lib_libsbk_la_SOURCES += \
    lib/cli/report.c lib/cli/report.h \
    lib/stats/bands.c lib/stats/bands.h \
    lib/stats/cohort.c lib/stats/cohort.h \
    lib/stats/csv.c lib/stats/csv.h \
    lib/stats/devices.c lib/stats/devices.h \
    lib/stats/findings.c lib/stats/findings.h \
    lib/stats/goals.c lib/stats/goals.h \
    lib/stats/host-rows.c lib/stats/host-rows.h \
    lib/stats/hosts.c lib/stats/hosts.h \
    lib/stats/inputs.c lib/stats/inputs.h \
    lib/stats/java.c lib/stats/java.h \
    lib/stats/job-list.c lib/stats/job-list.h \
    lib/stats/loads.c lib/stats/loads.h \
    lib/stats/meter.c lib/stats/meter.h \
    lib/stats/metric.c lib/stats/metric.h \
    lib/stats/names.c lib/stats/names.h \
    lib/stats/notes.c lib/stats/notes.h \
    lib/stats/overall.c lib/stats/overall.h \
    lib/stats/rates.c lib/stats/rates.h \
    lib/stats/row.c lib/stats/row.h \
    lib/stats/settings.c lib/stats/settings.h \
    lib/stats/shortfalls.c lib/stats/shortfalls.h \
    lib/stats/span.c lib/stats/span.h \
    lib/stats/stats.c lib/stats/stats.h \
    lib/stats/steady.c lib/stats/steady.h \
    lib/stats/stretch.c lib/stats/stretch.h \
    lib/stats/table.c lib/stats/table.h \
    lib/stats/verdicts.c lib/stats/verdicts.h \
    lib/stats/walk.c lib/stats/walk.h \
    lib/stats/windows.c lib/stats/windows.h \
    lib/stats/output.h lib/stats/results.h

if HAVE_JANSSON
lib_libsbk_la_SOURCES += lib/stats/json.c lib/stats/json.h lib/stats/json-hosts.c
endif
