/* The OpenAPI document: api/openapi.json, with the version and the options table filled in. */
#include "api/routes.h"
#include "base/version.h"
#include "storage/encoding.h"

static json_t *number_of(const Option *option, double value)
{
    return option->type == OPTION_INTEGER ? json_integer((json_int_t)value) : json_real(value);
}

json_t *openapi_option_schema(const Option *option)
{
    static const char *const TYPES[] = {[OPTION_SWITCH] = "boolean",
                                        [OPTION_INTEGER] = "integer",
                                        [OPTION_NUMBER] = "number",
                                        [OPTION_CHOICE] = "string",
                                        [OPTION_TEXT] = "string"};
    json_t *schema = json_pack("{ss}", "type", TYPES[option->type]);
    bool is_number = option->type == OPTION_INTEGER || option->type == OPTION_NUMBER;
    if (is_number) {
        json_object_set_new(schema, "minimum", number_of(option, option->least));
        json_object_set_new(schema, "maximum", number_of(option, option->most));
    }
    if (option->type == OPTION_CHOICE) {
        json_t *choices = json_array();
        for (const char *const *choice = option->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    }
    if (option->initial)
        json_object_set_new(schema, "default",
                            is_number ? decode_json(option->initial)
                                      : json_string(option->initial));
    return schema;
}

bool get_openapi(Request *request, Error *err)
{
    json_t *document = decode_json(EMBEDDED_OPENAPI), *info, *parameters;
    if (json_unpack(document, "{so s{s{s{so}}}}", "info", &info, "paths", "/v1/builds", "post",
                    "parameters", &parameters)) {
        json_decref(document);
        return error_set(err, ERROR_SERVER, "system", "the built-in OpenAPI document is malformed");
    }
    json_object_set_new(info, "version", json_string(KILN_VERSION));
    const Option *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (!option->local_only)
            json_array_append_new(parameters, json_pack("{ss ss ss so}", "name", option->name, "in",
                                                        "query", "description", option->help,
                                                        "schema", openapi_option_schema(option)));
    return answer_json(request, MHD_HTTP_OK, document);
}
