lib_libsbk_la_SOURCES += \
    lib/cli/launch.c lib/cli/launch.h \
    lib/pipeline/files.c lib/pipeline/files.h \
    lib/pipeline/filter.c lib/pipeline/filter.h \
    lib/pipeline/head.c lib/pipeline/head.h \
    lib/pipeline/jobs.c lib/pipeline/jobs.h \
    lib/pipeline/jobs-parse.c \
    lib/pipeline/launcher.c lib/pipeline/launcher.h \
    lib/pipeline/orders.c lib/pipeline/orders.h \
    lib/pipeline/outfile.c lib/pipeline/outfile.h \
    lib/pipeline/plan.c lib/pipeline/plan.h \
    lib/pipeline/process.c lib/pipeline/process.h \
    lib/pipeline/recreate.c lib/pipeline/recreate.h \
    lib/pipeline/relay.c lib/pipeline/relay.h \
    lib/pipeline/reports.c lib/pipeline/reports.h \
    lib/pipeline/route.c \
    lib/pipeline/save.c lib/pipeline/save.h \
    lib/pipeline/signals.c lib/pipeline/signals.h \
    lib/pipeline/stages.c lib/pipeline/stages.h
