lib_libsbk_la_SOURCES += \
    lib/stream/adapter.c lib/stream/adapter.h \
    lib/stream/block.c lib/stream/block.h \
    lib/stream/control.c lib/stream/control.h \
    lib/stream/frame.c lib/stream/frame.h \
    lib/stream/messages.c lib/stream/messages.h \
    lib/stream/readings.c lib/stream/readings.h \
    lib/stream/source.c lib/stream/source.h \
    lib/stream/wire.h
man_MANS += man/sbk-stream.5
