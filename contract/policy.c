#include "contract/policy.h"

#include "base/text.h"
#include "contract/codes.h"

TextList policy_items(Arena *arena, const char *list)
{
    TextList items = {0};
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        const char *item = text_trimmed(arena, arena_text(arena, at, length));
        if (*item)
            LIST_PUSH(arena, &items, item);
        at += length;
    }
    return items;
}

bool policy_fails_on(Arena *arena, const char *fail_on, const char *code, const char *severity)
{
    TextList words = policy_items(arena, fail_on);
    for (size_t i = 0; i < words.count; i++)
        if (text_equal(words.items[i], code) || text_equal(words.items[i], severity)
            || text_equal(words.items[i], "note"))
            return true;
    return false;
}

PolicyRule policy_rule(Arena *arena, const char *text)
{
    size_t class_length = strcspn(text, ":");
    PolicyRule rule = {.text = text, .class_name = arena_text(arena, text, class_length)};
    if (text[class_length]) {
        const char *pair = text + class_length + 1;
        size_t key_length = strcspn(pair, "=");
        rule.key = arena_text(arena, pair, key_length);
        rule.value = pair[key_length] ? pair + key_length + 1 : NULL;
    }
    return rule;
}

static bool is_rule(Arena *arena, const char *text)
{
    PolicyRule rule = policy_rule(arena, text);
    return *rule.class_name && !strpbrk(rule.class_name, " =;") && (!rule.key || *rule.key);
}

static bool is_known_word(Arena *arena, const char *text)
{
    (void)arena;
    const Code *code = code_named(text);
    return code ? code->origin != CODE_OF_SERVICE
                : text_equal(text, "note") || text_equal(text, "warning")
                      || text_equal(text, "error");
}

static bool check_items(const char *option, const char *list, bool (*fits)(Arena *, const char *),
                        const char *form, Error *err)
{
    Arena arena = {0};
    TextList items = policy_items(&arena, list);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = fits(&arena, items.items[i])
             || error_set(err, ERROR_USAGE, "invalid_option",
                          "%s takes %s with commas between, not \"%.100s\"", option, form,
                          items.items[i]);
    arena_destroy(&arena);
    return ok;
}

bool policy_check_rules(const char *option, const char *list, Error *err)
{
    return check_items(option, list, is_rule, "CLASS[:KEY[=VALUE]]", err);
}

bool policy_check_codes(const char *option, const char *list, Error *err)
{
    return check_items(option, list, is_known_word, "note, warning or diagnostics' codes", err);
}
