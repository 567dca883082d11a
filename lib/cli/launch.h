/* The options that the launchers act on themselves. They are read from the pairs, by name. */
#ifndef SBK_CLI_LAUNCH_H
#define SBK_CLI_LAUNCH_H

#include <sbk/option.h>

extern const sbk_option sbk_launch_option_table[];

#endif
