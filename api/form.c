#include "api/body.h"
#include "base/text.h"

enum { PARSER_BYTES = 32 << 10, MOST_FIELD_BYTES = 8 << 10, MOST_NAMES_BYTES = 16 << 20 };

typedef struct Form {
    struct MHD_PostProcessor *parser;
    const char *field, *file_name; /* of the current part; `field` is NULL between parts */
    uint64_t part_bytes, names_bytes, footprint;
    Error fault;
} Form;

static bool end_part(Body *body, Error *err)
{
    Form *form = body->form;
    const char *field = form->field;
    form->field = NULL;
    if (!field)
        return true;
    if (!form->file_name) {
        Bytes value = form->part_bytes ? buffer_bytes(&body->text) : bytes_of_text("");
        body->text.size = 0;
        return request_add_parameter(body->request, bytes_of_text(field), value, err);
    }
    if (!*form->file_name && !form->part_bytes)
        return true; /* a browser's file input with nothing chosen */
    if ((int64_t)body->files.count == body->request->server->config->max_files)
        return error_set(err, ERROR_LIMIT, "too_large", "the form has more than %zu files",
                         body->files.count);
    TreeFile file = {.path = form->file_name};
    bool ok = blob_batch_end(body->batch, &file.blob, err);
    LIST_PUSH(&body->arena, &body->files, file);
    form->footprint += blob_footprint(file.blob.size);
    return ok && admit_upload(body->request, &body->reservation, form->footprint, err);
}

/* The parser marks a new part only by offset 0, and may report that offset twice for one part:
 * first with no data, then with some. */
static bool is_new_part(const Form *form, const char *field, const char *file_name, uint64_t offset)
{
    return offset == 0
           && (!form->field || form->part_bytes || !text_equal(form->field, field)
               || !form->file_name != !file_name
               || (file_name && !text_equal(form->file_name, file_name)));
}

static bool take_piece(Body *body, const char *field, const char *file_name, uint64_t offset,
                       Bytes data, Error *err)
{
    Form *form = body->form;
    Arena *arena = &body->arena;
    if (is_new_part(form, field, file_name, offset)) {
        if (!end_part(body, err))
            return false;
        form->field = arena_printf(arena, "%.100s", field);
        form->file_name = file_name ? arena_printf(arena, "%.2000s", file_name) : NULL;
        form->part_bytes = 0;
        form->names_bytes += strlen(field) + (file_name ? strlen(file_name) : 0) + 1;
        if (form->names_bytes > MOST_NAMES_BYTES)
            return error_set(err, ERROR_LIMIT, "too_large",
                             "the names in the form are over %d bytes in all", MOST_NAMES_BYTES);
    }
    form->part_bytes += data.size;
    if (file_name)
        return blob_batch_write(body->batch, data, err);
    buffer_append(&body->text, data.data, data.size);
    return form->part_bytes <= MOST_FIELD_BYTES
           || error_set(err, ERROR_USAGE, "invalid_body",
                        "the field \"%s\" is too long for a parameter; a file needs a filename",
                        form->field);
}

static bool check_encoding(const char *field, const char *encoding, Error *err)
{
    static const char *const AS_THEY_ARE[] = {"binary", "8bit", "7bit"};
    for (size_t i = 0; i < COUNT_OF(AS_THEY_ARE); i++)
        if (!encoding || text_equal_any_case(encoding, AS_THEY_ARE[i]))
            return true;
    return error_set(
        err, ERROR_USAGE, "unsupported_encoding",
        "the field \"%.60s\" has a Content-Transfer-Encoding; send its bytes as they are", field);
}

static enum MHD_Result on_piece(void *context, enum MHD_ValueKind kind, const char *field,
                                const char *file_name, const char *type, const char *encoding,
                                const char *data, uint64_t offset, size_t size)
{
    (void)kind, (void)type;
    Body *body = context;
    Error *fault = &body->form->fault;
    field = field ? field : "";
    return check_encoding(field, encoding, fault)
                   && take_piece(body, field, file_name, offset,
                                 (Bytes){(const uint8_t *)data, size}, fault)
               ? MHD_YES
               : MHD_NO;
}

static bool refuse(const Form *form, const char *fault, Error *err)
{
    if (!form->fault.kind)
        return error_set(err, ERROR_USAGE, "invalid_body", "the multipart form %s", fault);
    *err = form->fault;
    return false;
}

bool form_open(Body *body, Error *err)
{
    Form *form = body->form = NEW(&body->arena, Form, 1);
    form->parser =
        MHD_create_post_processor(body->request->connection, PARSER_BYTES, on_piece, body);
    return form->parser || refuse(form, "has no usable boundary in its Content-Type", err);
}

bool form_feed(Body *body, Bytes data, Error *err)
{
    return MHD_post_process(body->form->parser, (const char *)data.data, data.size) == MHD_YES
           || refuse(body->form, "is malformed", err);
}

bool form_finish(Body *body, Error *err)
{
    Form *form = body->form;
    bool whole = MHD_destroy_post_processor(form->parser) == MHD_YES;
    form->parser = NULL;
    return whole ? end_part(body, err) : refuse(form, "ends before its last boundary", err);
}

void form_close(Body *body)
{
    if (body->form && body->form->parser)
        MHD_destroy_post_processor(body->form->parser);
}
