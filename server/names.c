#include "server/names.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

bool name_is_plain(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_.-", name[length])))
        length++;
    return isalnum((unsigned char)*name) && !name[length] && length <= NAME_MOST_BYTES;
}

bool name_is_phrase(const char *text)
{
    size_t letters = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (iscntrl(*at))
            return false;
        letters += (*at & 0xC0) != 0x80;
    }
    json_t *as_utf8 = json_string(text);
    json_decref(as_utf8);
    return as_utf8 && letters && letters <= PHRASE_MOST_LETTERS;
}
