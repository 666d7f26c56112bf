/* What a TLS connection needs on a slow link that breaks, and libmicrohttpd has no option for. */
#pragma once

#include <microhttpd.h>
#include <stdint.h>

enum { TLS_TICKET_KEY_BYTES = 64 };

typedef struct {
    uint8_t ticket_key[TLS_TICKET_KEY_BYTES]; /* never stored, so a restart voids all tickets */
} Tls;

void tls_init(Tls *tls);

/* For a new connection, before its handshake. Does nothing to one without TLS. */
void tls_prepare(Tls *tls, struct MHD_Connection *connection);
