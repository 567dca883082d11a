lib_libsbk_la_SOURCES += \
    lib/workload/cycle.c lib/workload/cycle.h \
    lib/workload/payload.c lib/workload/payload.h \
    lib/workload/plan-check.c lib/workload/plan-idle.c lib/workload/plan-groups.c \
    lib/workload/plan-limits.c \
    lib/workload/plan.c lib/workload/plan.h \
    lib/workload/schedule.c lib/workload/schedule.h \
    lib/workload/sizes.c lib/workload/sizes.h
