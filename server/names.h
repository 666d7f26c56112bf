/* What the names that users choose may hold. */
#pragma once
#include "storage/tokens.h"

enum { NAME_MOST_BYTES = 64, PHRASE_MOST_LETTERS = 200 };

/* Letters, digits and `_.-`, starting with a letter or digit: owners, content sets, label keys. */
bool name_is_plain(const char *name);

/* UTF-8 without control characters, and not empty: subjects, keys, notes, label values. */
bool name_is_phrase(const char *text);

/* Checks a new token's names, and that its scopes suit it. Fails as ERROR_USAGE "invalid_body". */
bool name_check_token(const Token *token, Error *err);
