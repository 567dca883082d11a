/* Hosts and ports as people type them. */
#ifndef SBK_ADDRESS_H
#define SBK_ADDRESS_H

#include <stdbool.h>

/* With or without a zone; anything from a closing bracket on is ignored. */
bool sbk_address_is_ipv6(const char *text);
/* Cuts ":PORT" and the brackets of an IPv6 address off `*host`. Returns the port's text or NULL. */
const char *sbk_address_cut_port(char **host);

#endif
