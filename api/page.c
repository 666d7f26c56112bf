#include "api/page.h"

#include "api/negotiation.h"
#include "base/text.h"

/* The page may run, show and call only what this server gives it, and can make no markup from
 * text. The blob: sources are a preview's pictures, which come out of a verified download. */
static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "font-src 'self'; img-src 'self' blob:; connect-src 'self' blob:; "
                             "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                             "require-trusted-types-for 'script'; trusted-types 'none'";

static const char *type_of(const char *name)
{
    static const Parameter TYPES[] = {{".html", "text/html; charset=utf-8"},
                                      {".js", "text/javascript; charset=utf-8"},
                                      {".css", "text/css; charset=utf-8"},
                                      {".svg", "image/svg+xml"},
                                      {".woff2", "font/woff2"}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_ends_any_case(name, TYPES[i].name))
            return TYPES[i].value;
    return "text/plain; charset=utf-8";
}

static bool answer_file(Request *request, const char *name, Error *err)
{
    const PageFile *file = PAGE_FILES;
    while (file->name && !text_equal(file->name, name))
        file++;
    if (!file->name)
        return error_set(err, ERROR_USAGE, "not_found", "the page has no such file");

    bool gzip = accepts_coding(request_header_list(request, "Accept-Encoding"), "gzip");
    const char *tag = arena_printf(request->arena, "\"%s%s\"", file->hash, gzip ? "-gzip" : "");
    answer_header(request, "ETag", tag);
    answer_header(request, "Vary", "Accept-Encoding");
    answer_header(request, "Cache-Control", "no-cache"); /* so an upgrade shows at once */
    answer_header(request, "Content-Security-Policy", POLICY);
    answer_header(request, "Referrer-Policy", "no-referrer");
    if (etag_is_listed(request_header_list(request, "If-None-Match"), tag))
        return answer_empty(request, MHD_HTTP_NOT_MODIFIED);
    if (gzip)
        answer_header(request, "Content-Encoding", "gzip");
    Bytes body = gzip ? file->gzip : file->plain;
    return answer_with(
        request, MHD_HTTP_OK, type_of(name),
        MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_PERSISTENT));
}

bool get_page(Request *request, Error *err)
{
    return answer_file(request, "index.html", err);
}

bool get_page_file(Request *request, Error *err)
{
    return answer_file(request, request->captures[0], err);
}
