/* The XML that a bucket answers with. */
#include "base/text.h"
#include "storage/s3.h"

#include <ctype.h>
#include <expat.h>

typedef struct {
    const char *name;
    bool inside;
    Buffer text;
    TextList *found;
} Search;

static void open_element(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    Search *search = context;
    search->inside = text_equal(name, search->name);
    search->text = (Buffer){.arena = search->text.arena};
}

static void add_text(void *context, const char *text, int size)
{
    Search *search = context;
    if (search->inside)
        buffer_append(&search->text, text, (size_t)size);
}

static void close_element(void *context, const char *name)
{
    Search *search = context;
    if (text_equal(name, search->name))
        LIST_PUSH(search->text.arena, search->found, buffer_string(&search->text));
    search->inside = false;
}

bool s3_elements(Arena *arena, Bytes answer, const char *name, TextList *out)
{
    *out = (TextList){0};
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return false;
    Search search = {name, .text.arena = arena, .found = out};
    XML_SetUserData(parser, &search);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetCharacterDataHandler(parser, add_text);
    /* While it completes an upload, a store sends white space, which may precede the declaration.
     */
    while (answer.size && isspace(*answer.data))
        answer = (Bytes){answer.data + 1, answer.size - 1};
    bool ok = XML_Parse(parser, (const char *)answer.data, (int)answer.size, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return ok;
}

const char *s3_element(Arena *arena, Bytes answer, const char *name)
{
    TextList found;
    return s3_elements(arena, answer, name, &found) && found.count ? found.items[0] : NULL;
}
