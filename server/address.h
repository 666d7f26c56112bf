/* Which addresses a webhook may reach. Pure: nothing here resolves a name or opens a socket. */
#pragma once
#include "base/arena.h"

#include <sys/socket.h>

/* IPv4 is held as ::ffff:a.b.c.d, so both spellings of an address are judged alike. */
typedef struct {
    uint8_t bytes[16];
} Address;

typedef struct {
    Address base;
    unsigned prefix_bits;
} Network;

bool address_parse(const char *text, Address *out);
bool address_of_socket(const struct sockaddr *socket, Address *out);

/* ADDRESS/BITS, or one address. */
bool network_parse(const char *text, Network *out);

/* True for an address of the public internet, and for one in any of the `allowed` networks. */
bool address_is_permitted(const Address *address, TextList allowed);
