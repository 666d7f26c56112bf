/* The builds of kilnctl, for a new user who has no token yet. */
#include "api/negotiation.h"
#include "api/routes.h"
#include "base/text.h"
#include "server/signing.h"

bool list_clients(Request *request, Error *err)
{
    (void)err;
    const ClientFiles *files = &request->server->clients;
    json_t *list = json_array();
    for (size_t i = 0; i < files->count; i++) {
        const ClientFile *file = &files->items[i];
        json_array_append_new(list,
                              json_pack("{ss sI ss}", "name", file->name, "size",
                                        (json_int_t)file->bytes.size, "sha256", file->sha256.hex));
    }
    return answer_json(request, MHD_HTTP_OK, json_pack("{so}", "clients", list));
}

static bool answer_file(Request *request, const ClientFile *file)
{
    const char *tag = arena_printf(request->arena, "\"%s\"", file->sha256.hex);
    answer_header(request, "ETag", tag);
    answer_header(request, "Cache-Control", "no-cache");
    answer_header(request, "Content-Disposition", "attachment");
    if (etag_is_listed(request_header_list(request, "If-None-Match"), tag))
        return answer_empty(request, MHD_HTTP_NOT_MODIFIED);
    return answer_with(request, MHD_HTTP_OK, "application/octet-stream",
                       MHD_create_response_from_buffer(file->bytes.size, (void *)file->bytes.data,
                                                       MHD_RESPMEM_PERSISTENT));
}

/* Made anew each time, so that it is always the active key's. */
static bool answer_signature(Request *request, const ClientFile *file, Error *err)
{
    const char *text;
    if (!signing_sign_client(request->arena, request->server->store.signing_key, file, &text, err))
        return false;
    answer_header(request, "Content-Disposition", "attachment");
    return answer_bytes(request, MHD_HTTP_OK, "application/octet-stream", bytes_of_text(text));
}

bool get_client(Request *request, Error *err)
{
    const char *name = request->captures[0];
    const ClientFiles *files = &request->server->clients;
    for (size_t i = 0; i < files->count; i++) {
        const ClientFile *file = &files->items[i];
        if (text_equal(name, file->name))
            return answer_file(request, file);
        if (text_equal(name, arena_printf(request->arena, "%s.minisig", file->name)))
            return answer_signature(request, file, err);
    }
    return error_set(err, ERROR_USAGE, "not_found", "there is no such client; see /v1/clients");
}
