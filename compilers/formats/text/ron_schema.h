/* Holds a RON or JSON document against Rust types, spelt as serde spells them in each, and leaves
 * one tree for both:
 *
 *   a record    RON_RECORD, whatever its brackets
 *   an option   its value, or no field at all
 *   a variant   its name in `text`, and its fields as children
 *
 * So whoever reads the tree afterwards need check no kind, count or presence. */
#pragma once
#include "compilers/formats/text/ron.h"

typedef enum {
    FORM_ANY,
    FORM_REAL,
    FORM_INTEGER,
    FORM_SWITCH,
    FORM_STRING,
    FORM_TUPLE,
    FORM_LIST,
    FORM_MAP,
    FORM_RECORD,
    FORM_ENUM,
    FORM_WRAPPED, /* what a variant such as Float(0.5) holds; the value takes the variant's name */
} RonForm;

typedef enum { FIELD_REQUIRED, FIELD_DEFAULTED, FIELD_OPTION } RonPresence;

typedef struct RonType RonType;

/* Or a variant, whose type is NULL if it holds nothing. */
typedef struct {
    const char *name;
    const RonType *type;
    RonPresence presence;
} RonField;

struct RonType {
    RonForm form;
    const RonField *fields; /* or variants; ends with a NULL name */
    const char *name;       /* that RON may write before a record; NULL allows any */
    const RonType *item;
    uint32_t length;    /* of a tuple */
    double least, most; /* of an integer */
    bool or_string;     /* a string may stand for the record */
};

bool ron_conform(RonDocument *document, const RonType *type);

/* Such as parts[wall].elements[leaf].geometry.cutters[0]: an item goes by its `id` if it has one.
 * A field called `shape` is passed over. */
const char *ron_path(const RonDocument *document, const Ron *value);

/* Says of the document's error, which is set, that it lies at `at`, and puts `path` before its
 * message. Returns false. */
bool ron_locate(const RonDocument *document, const char *path, const Ron *at);
