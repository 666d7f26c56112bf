#include "api/tls.h"

#include <gnutls/gnutls.h>
#include <sodium.h>

/* A client can use no part of a record until all of it has come, so a cut loses the one in flight.
 * The usual 16 kB take an eighth of a second at 1 Mbit/s. */
enum { RECORD_BYTES = 4096 };

void tls_init(Tls *tls)
{
    randombytes_buf(tls->ticket_key, sizeof tls->ticket_key);
}

/* Should either call fail, the connection is only slower. */
void tls_prepare(Tls *tls, struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (!info || !info->tls_session)
        return;
    gnutls_record_set_max_size(info->tls_session, RECORD_BYTES);
    gnutls_session_ticket_enable_server(info->tls_session,
                                        &(gnutls_datum_t){tls->ticket_key, sizeof tls->ticket_key});
}
