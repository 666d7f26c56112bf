#include "api/negotiation.h"

#include "base/text.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>

/* Leaves `*value` alone if no digit is there. A number that is too large reads as the largest. */
static bool scan_digits(const char **at, uint64_t *value)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    *value = strtoull(*at, &end, 10);
    *at = end;
    return true;
}

Range range_parse(const char *header, uint64_t total)
{
    const Range whole = {RANGE_WHOLE, 0, total};
    if (!header || !text_starts_any_case(header, "bytes="))
        return whole;
    const char *at = header + strlen("bytes=");
    uint64_t first = 0, last = UINT64_MAX;
    bool has_first = scan_digits(&at, &first);
    if (*at++ != '-')
        return whole;
    bool has_last = scan_digits(&at, &last);
    if (*at || (!has_first && !has_last) || last < first)
        return whole;
    if (!has_first) { /* the last so many bytes */
        first = last < total ? total - last : 0;
        last = UINT64_MAX;
    }
    if (first >= total)
        return (Range){.kind = RANGE_UNSATISFIABLE};
    return (Range){RANGE_PART, first, (last < total ? last + 1 : total) - first};
}

bool accepts_coding(const char *accept_encoding, const char *name)
{
    const char *coding = accept_encoding ? strcasestr(accept_encoding, name) : NULL;
    if (!coding)
        return false;
    const char *weight = memchr(coding, '=', strcspn(coding, ","));
    return !weight || strtod(weight + 1, NULL) > 0;
}

bool etag_is_listed(const char *if_none_match, const char *tag)
{
    return if_none_match && (text_equal(if_none_match, "*") || strstr(if_none_match, tag));
}

bool byte_sequence_parse(const char *header, uint8_t *out, size_t size)
{
    size_t found;
    const char *end;
    return header && *header == ':'
           && sodium_base642bin(out, size, header + 1, strlen(header + 1), NULL, &found, &end,
                                sodium_base64_VARIANT_ORIGINAL)
                  == 0
           && found == size && text_equal(end, ":");
}
