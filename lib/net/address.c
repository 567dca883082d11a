#include "net/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

bool sbk_address_is_ipv6(const char *text)
{
    char plain[INET6_ADDRSTRLEN];
    struct in6_addr address;
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(text, "%]"), text);
    return inet_pton(AF_INET6, plain, &address) == 1;
}

const char *sbk_address_cut_port(char **host)
{
    char *end = strchr(*host, ']');
    if (**host == '[' && end && (end[1] == ':' || !end[1])) {
        ++*host;
        *end = '\0';
        return end[1] ? end + 2 : NULL;
    }
    char *colon = strchr(*host, ':');
    if (!colon || sbk_address_is_ipv6(*host))
        return NULL;
    *colon = '\0';
    return colon + 1;
}
