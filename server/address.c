#include "server/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All of IPv4, and IPv6's global unicast. That leaves out loopback, link-local, unique-local,
 * multicast and NAT64 addresses. */
static const char *const GLOBAL[] = {"0.0.0.0/0", "2000::/3"};

/* What IANA's special-purpose registries set aside within those. 2001::/23 and 2002::/16 hold
 * tunnels, which can carry a private IPv4 address. */
static const char *const SPECIAL[] = {
    "0.0.0.0/8",     "10.0.0.0/8",      "100.64.0.0/10",  "127.0.0.0/8",    "169.254.0.0/16",
    "172.16.0.0/12", "192.0.0.0/24",    "192.0.2.0/24",   "192.88.99.0/24", "192.168.0.0/16",
    "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",    "2001::/23",
    "2001:db8::/32", "2002::/16",       "3fff::/20"};

enum { IPV4_OFFSET = 12, ALL_BITS = 128 };

static Address of_ipv4(struct in_addr ipv4)
{
    Address address = {.bytes = {[10] = 0xFF, [11] = 0xFF}};
    memcpy(address.bytes + IPV4_OFFSET, &ipv4, sizeof ipv4);
    return address;
}

bool address_parse(const char *text, Address *out)
{
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, out->bytes) == 1;
    *out = of_ipv4(ipv4);
    return true;
}

bool address_of_socket(const struct sockaddr *socket, Address *out)
{
    if (socket->sa_family == AF_INET)
        *out = of_ipv4(((const struct sockaddr_in *)socket)->sin_addr);
    else if (socket->sa_family == AF_INET6)
        memcpy(out->bytes, &((const struct sockaddr_in6 *)socket)->sin6_addr, sizeof out->bytes);
    return socket->sa_family == AF_INET || socket->sa_family == AF_INET6;
}

bool network_parse(const char *text, Network *out)
{
    char base[INET6_ADDRSTRLEN + 1];
    size_t length = strcspn(text, "/");
    snprintf(base, sizeof base, "%.*s", (int)length, text);
    out->prefix_bits = ALL_BITS;
    if (!address_parse(base, &out->base))
        return false;
    if (!text[length])
        return true;
    char *end;
    unsigned long bits = strtoul(text + length + 1, &end, 10);
    unsigned implied = strchr(base, ':') ? 0 : IPV4_OFFSET * 8;
    out->prefix_bits = (unsigned)bits + implied;
    return isdigit((unsigned char)text[length + 1]) && !*end && bits <= ALL_BITS - implied;
}

static bool network_holds(const Network *network, const Address *address)
{
    for (unsigned bit = 0; bit < network->prefix_bits; bit++)
        if ((network->base.bytes[bit / 8] ^ address->bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

static bool is_in_any(const Address *address, const char *const *networks, size_t count)
{
    Network network;
    for (size_t i = 0; i < count; i++)
        if (network_parse(networks[i], &network) && network_holds(&network, address))
            return true;
    return false;
}

bool address_is_permitted(const Address *address, TextList allowed)
{
    return is_in_any(address, allowed.items, allowed.count)
           || (is_in_any(address, GLOBAL, COUNT_OF(GLOBAL))
               && !is_in_any(address, SPECIAL, COUNT_OF(SPECIAL)));
}
