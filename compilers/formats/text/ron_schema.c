#include "compilers/formats/text/ron_schema.h"

#include "base/index_table.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_PATH_BYTES = 240, SHORT_MAP = 16 };

static void append_path(Buffer *out, const Ron *value)
{
    const Ron *parent = value->parent;
    if (!parent)
        return;
    append_path(out, parent);
    const Ron *id = ron_field(value, "id");
    if (parent->kind == RON_RECORD) {
        if (!text_equal(value->key, "shape"))
            buffer_printf(out, "%s%s", out->size ? "." : "", value->key);
    } else if (parent->kind == RON_MAP || (id && id->kind == RON_STRING)) {
        buffer_printf(out, "[%.60s]", parent->kind == RON_MAP ? value->key : id->text);
    } else {
        size_t index = 0;
        for (const Ron *earlier = parent->first; earlier != value; earlier = earlier->next)
            index++;
        buffer_printf(out, "[%zu]", index);
    }
}

const char *ron_path(const RonDocument *document, const Ron *value)
{
    Buffer path = {.arena = document->arena};
    buffer_text(&path, document->root_path);
    append_path(&path, value);
    const char *whole = buffer_string(&path);
    size_t length = strlen(whole), half = MOST_PATH_BYTES / 2;
    return length <= MOST_PATH_BYTES
               ? whole
               : arena_printf(path.arena, "%.*s ... %s", (int)half, whole, whole + length - half);
}

static bool locate_offset(const RonDocument *document, const char *path, uint32_t offset)
{
    Error *err = document->err;
    const char *message =
        arena_printf(document->arena, "%s%s%s", path, *path ? ": " : "", err->message);
    snprintf(err->message, sizeof err->message, "%s", message);
    SourceLine line = source_text_line(&document->source, offset);
    return error_locate(err, document->source.name, line.line, line.column);
}

bool ron_locate(const RonDocument *document, const char *path, const Ron *at)
{
    return locate_offset(document, path, at->offset);
}

PRINTF_LIKE(4, 5)
static bool refuse(const RonDocument *document, const Ron *value, uint32_t offset,
                   const char *format, ...)
{
    char message[sizeof document->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(document->err, ERROR_INPUT, "syntax", "%s", message);
    return locate_offset(document, ron_path(document, value), offset);
}

static const char *describe(const RonDocument *document, const Ron *value)
{
    Arena *arena = document->arena;
    if (value->kind == RON_NUMBER)
        return arena_printf(arena, value->is_integer ? "%.15g" : "%#.6g", value->number);
    if (value->text)
        return arena_printf(arena, value->kind == RON_STRING ? "the string \"%.40s\"" : "`%.40s`",
                            value->text);
    if (value->kind == RON_LIST || value->kind == RON_TUPLE)
        return arena_printf(arena, "%u in %s brackets", value->count,
                            value->kind == RON_LIST ? "square" : "round");
    return value->kind == RON_MAP ? "curly brackets" : "named fields";
}

static bool expected(const RonDocument *document, const Ron *value, const char *wanted)
{
    return refuse(document, value, value->offset, "expected %s, but found %s", wanted,
                  describe(document, value));
}

static const char *names_of(const RonDocument *document, const RonType *type)
{
    Buffer names = {.arena = document->arena};
    for (const RonField *field = type->fields; field->name; field++)
        if (!field->type || field->type->form != FORM_ANY)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", field->name);
    return buffer_string(&names);
}

static const RonField *field_named(const RonType *type, const char *name)
{
    for (const RonField *field = type->fields; field->name; field++)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

/* Puts the only child in its parent's place. */
static void hoist(Ron *value)
{
    Ron inner = *value->first;
    inner.key = value->key;
    inner.key_offset = value->key_offset;
    inner.parent = value->parent;
    inner.next = value->next;
    *value = inner;
    for (Ron *child = value->first; child; child = child->next)
        child->parent = value;
}

/* From Name(value) to the value. */
static bool unwrap(const RonDocument *document, Ron *value)
{
    if (value->kind == RON_TUPLE && value->count == 1)
        hoist(value);
    else if (document->unwraps_variants && value->kind != RON_WORD)
        value->text = NULL;
    else
        return refuse(document, value, value->offset,
                      "%s takes one value, which keeps any brackets of its own", value->text);
    return true;
}

static bool is_word(const Ron *value, const char *word)
{
    return value->kind == RON_WORD && text_equal(value->text, word);
}

static bool open_option(const RonDocument *document, Ron *value)
{
    if (document->is_json)
        return true;
    if (value->kind != RON_STRING && value->text && text_equal(value->text, "Some"))
        return unwrap(document, value);
    return document->implicit_some || expected(document, value, "None or Some(...)");
}

static bool conform(const RonDocument *document, Ron *value, const RonType *type);

static bool conform_fields(const RonDocument *document, Ron *value, const RonType *type)
{
    uint32_t seen = 0;
    for (Ron **link = &value->first, *child; (child = *link);) {
        const RonField *field = field_named(type, child->key);
        if (!field)
            return refuse(document, value, child->key_offset,
                          "there is no field `%.60s`; the fields are %s", child->key,
                          names_of(document, type));
        if (seen >> (field - type->fields) & 1)
            return refuse(document, child, child->key_offset, "this field is given twice");
        seen |= 1U << (field - type->fields);
        bool is_option = field->presence == FIELD_OPTION;
        if (is_option && is_word(child, document->is_json ? "null" : "None")) {
            *link = child->next;
            value->count--;
            continue;
        }
        if ((is_option && !open_option(document, child)) || !conform(document, child, field->type))
            return false;
        link = &child->next;
    }
    for (const RonField *field = type->fields; field->name; field++)
        if (field->presence == FIELD_REQUIRED && !(seen >> (field - type->fields) & 1))
            return refuse(document, value, value->offset, "the field `%s` is missing", field->name);
    return true;
}

static bool conform_record(const RonDocument *document, Ron *value, const RonType *type)
{
    if (type->or_string && value->kind == RON_STRING)
        return true;
    bool is_record = value->kind == RON_RECORD || (value->kind == RON_TUPLE && !value->count);
    if (document->is_json ? value->kind != RON_MAP : !is_record)
        return expected(document, value,
                        arena_printf(document->arena, "%s%s brackets with the fields %s",
                                     type->or_string ? "a string, or " : "",
                                     document->is_json ? "curly" : "round",
                                     names_of(document, type)));
    if (value->text && type->name && !text_equal(value->text, type->name))
        return expected(document, value, type->name);
    value->kind = RON_RECORD;
    return conform_fields(document, value, type);
}

static bool conform_enum(const RonDocument *document, Ron *value, const RonType *type)
{
    bool is_bare = value->kind == (document->is_json ? RON_STRING : RON_WORD);
    bool is_tagged = document->is_json && value->kind == RON_MAP && value->count == 1;
    const char *name = is_tagged ? value->first->key : value->text;
    bool is_spelt = is_bare || is_tagged || (!document->is_json && value->kind != RON_STRING);
    const RonField *variant = name && is_spelt ? field_named(type, name) : NULL;
    if (!variant) {
        const char *found =
            is_tagged ? arena_printf(document->arena, "`%.40s`", name) : describe(document, value);
        return refuse(document, value, value->offset, "expected one of %s, but found %s",
                      names_of(document, type), found);
    }
    if (is_bare != !variant->type)
        return refuse(document, value, value->offset, "%s takes %s", name,
                      is_bare ? "values in brackets" : "no values");
    if (is_bare)
        return true;
    bool is_wrapped = variant->type->form == FORM_WRAPPED;
    if (is_tagged)
        hoist(value);
    else if (is_wrapped && !unwrap(document, value))
        return false;
    if (!conform(document, value, is_wrapped ? variant->type->item : variant->type))
        return false;
    value->text = name;
    return true;
}

static bool has_each_key_once(const RonDocument *document, const Ron *map)
{
    IndexTable keys = {.arena = document->arena};
    for (const Ron *child = map->first; child; child = child->next) {
        uint64_t hash = bytes_hash(bytes_of_text(child->key));
        uint32_t unused;
        bool may_repeat = map->count <= SHORT_MAP || index_table_get(&keys, hash, &unused);
        if (may_repeat && ron_field(map, child->key) != child)
            return refuse(document, child, child->key_offset, "this key is given twice");
        if (!may_repeat)
            index_table_add(&keys, hash, 0);
    }
    return true;
}

static bool conform_items(const RonDocument *document, Ron *value, const RonType *type)
{
    RonKind kind = type->form == FORM_MAP                         ? RON_MAP
                   : type->form == FORM_LIST || document->is_json ? RON_LIST
                                                                  : RON_TUPLE;
    if (type->form == FORM_TUPLE && (value->kind != kind || value->count != type->length))
        return expected(document, value,
                        arena_printf(document->arena, "%u numbers in %s brackets", type->length,
                                     kind == RON_LIST ? "square" : "round"));
    if (value->kind != kind)
        return expected(document, value,
                        kind == RON_MAP ? "a map in curly brackets" : "a list in square brackets");
    for (Ron *child = value->first; child; child = child->next)
        if (!conform(document, child, type->item))
            return false;
    return kind != RON_MAP || has_each_key_once(document, value);
}

static bool conform(const RonDocument *document, Ron *value, const RonType *type)
{
    switch (type->form) {
    case FORM_REAL:
        return value->kind == RON_NUMBER || expected(document, value, "a number");
    case FORM_INTEGER:
        return (value->is_integer && value->number >= type->least && value->number <= type->most)
               || expected(document, value,
                           arena_printf(document->arena, "a whole number from %.0f to %.0f",
                                        type->least, type->most));
    case FORM_SWITCH:
        return is_word(value, "true") || is_word(value, "false")
               || expected(document, value, "true or false");
    case FORM_STRING:
        return value->kind == RON_STRING || expected(document, value, "a string in double quotes");
    case FORM_TUPLE:
    case FORM_LIST:
    case FORM_MAP:
        return conform_items(document, value, type);
    case FORM_RECORD:
        return conform_record(document, value, type);
    case FORM_ENUM:
        return conform_enum(document, value, type);
    default:
        return true;
    }
}

bool ron_conform(RonDocument *document, const RonType *type)
{
    return conform(document, document->root, type);
}
