#include "server/names.h"

#include "storage/encoding.h"

#include <ctype.h>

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
    return is_utf8(text) && letters && letters <= PHRASE_MOST_LETTERS;
}

bool name_check_token(const Token *token, Error *err)
{
    const char *subject = token->party.subject, *fault = NULL;
    if (!name_is_plain(token->party.owner))
        fault = "an owner's name is up to 64 letters, digits and _.-";
    else if ((*subject && !name_is_phrase(subject))
             || (*token->note && !name_is_phrase(token->note)))
        fault = "a subject or a note is up to 200 characters, none of them a control character";
    else if (!token->scopes)
        fault = "a token needs at least one scope";
    else if (*subject && (token->scopes & ~SCOPES_OF_SUBJECT))
        fault = "a token with a subject can have only the scopes read and build";
    return !fault || error_set(err, ERROR_USAGE, "invalid_body", "%s", fault);
}
