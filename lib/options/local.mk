lib_libsbk_la_SOURCES += \
    lib/options/command.c \
    lib/options/help.c \
    lib/options/lookup.c \
    lib/options/options.h \
    lib/options/redact.c \
    lib/options/values.c
