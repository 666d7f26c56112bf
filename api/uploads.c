/* Uploads that can be resumed. One that has an Upload-Key is spooled into the stash, as it was
 * sent, and stays there if its connection is cut. A later request with that key sends the rest. */
#include "api/body.h"
#include "api/routes.h"
#include "server/names.h"

#include <inttypes.h>
#include <unistd.h>

static const int64_t LARGEST_OFFSET = 1000000000000000; /* as openapi.json has it */

static const char *stashed_name(const Request *request, const char *key)
{
    return arena_printf(request->arena, "upload %s", key);
}

bool upload_resume(Body *body, Error *err)
{
    Request *request = body->request;
    const char *key = request_header(request, "Upload-Key");
    const char *given_offset = request_header(request, "Upload-Offset");
    if (!key && !given_offset)
        return true;
    if (body->kind != BODY_FILE || !key || !name_is_plain(key))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "only a blob or one file can be resumed, and it needs an Upload-Key of up "
                         "to 64 letters, digits and _.-");
    int64_t offset = 0;
    if (!request_integer("Upload-Offset", given_offset, 0, LARGEST_OFFSET, &offset, err)
        || !request_party(request, &body->party, err))
        return false;
    const char *name = stashed_name(request, key);
    Stash *stash = request->server->stash;
    int descriptor;
    uint64_t size = 0;
    if (!offset && !stash_add(stash, body->party, name, &descriptor, err))
        return false;
    if (offset && stash_find(stash, body->party, name, &descriptor, &size)
        && size < (uint64_t)offset)
        close(descriptor);
    if (size < (uint64_t)offset)
        return error_set(err, ERROR_USAGE, "wrong_offset",
                         "the service has only %" PRIu64 " bytes of this upload", size);
    spool_adopt(&body->spool, descriptor, (uint64_t)offset);
    body->sent_bytes = (uint64_t)offset;
    body->stashed_as = name;
    return true;
}

void upload_forget(const Body *body)
{
    if (body->stashed_as)
        stash_remove(body->request->server->stash, body->party, body->stashed_as);
}

bool get_upload(Request *request, Error *err)
{
    Party party;
    if (!request_party(request, &party, err))
        return false;
    int descriptor;
    uint64_t size;
    if (stash_find(request->server->stash, party, stashed_name(request, request->captures[0]),
                   &descriptor, &size))
        close(descriptor);
    return answer_json(request, MHD_HTTP_OK, json_pack("{sI}", "offset", (json_int_t)size));
}
