#include "format/avro_options.h"

#include <stdlib.h>
#include <strings.h>

#include "format/avro_choose.h"

#define BLANKS " \t\r\n"

static tr_status parse_inline(tr_task *task, tr_pool *pool, const char *text, tr_avro_source *out)
{
    out->text = text;
    return tr_avro_schema_parse(task, pool, text, strlen(text), "given to AvroStorage",
                                &out->schema);
}

static tr_status read_schema_file(tr_task *task, const tr_format_setup *setup, const char *location,
                                  tr_avro_source *out)
{
    return tr_avro_schema_of_text_file(
        task, setup->pool, tr_location_resolve(setup->pool, setup->folder, location), out);
}

static tr_status read_example(tr_task *task, const tr_format_setup *setup, const char *location,
                              tr_avro_dialect dialect, tr_avro_source *out)
{
    tr_avro_options options = {.dialect = dialect};
    location = tr_location_resolve(setup->pool, setup->folder, location);
    TR_TRY(tr_avro_schema_of_data(task, setup->pool, location, &options, out));
    return out->schema ? TR_OK : TR_FAIL(task, "'%s' has no Avro file to give a schema", location);
}

/* The next word of the built-in's second argument, or NULL. */
static const char *next_word(tr_pool *pool, const char **text)
{
    const char *start = *text + strspn(*text, BLANKS);
    size_t length = strcspn(start, BLANKS);
    *text = start + length;
    return length > 0 ? tr_pool_copy(pool, start, length) : NULL;
}

/* The letter of an option in any spelling that Commons CLI takes, or 0. Sets `value` if the word
 * holds one, as in -nspace and --namespace=space. */
static char identify_flag(const char *word, const char **value)
{
    static const char *const flags[] = {"n namespace",   "f schemafile",     "c schemaclass",
                                        "e examplefile", "r allowrecursive", "d doublecolons"};
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    *value = name[length] ? name + length + 1 : NULL;
    for (size_t i = 0; i < TR_LENGTH(flags); i++) {
        const char *long_name = flags[i] + 2;
        if (length == 1 ? *name == flags[i][0]
                        : length == strlen(long_name) && strncmp(name, long_name, length) == 0)
            return flags[i][0];
    }
    if (name != word + 1 || !*name || !strchr("nfce", *name))
        return 0;
    *value = name + 1;
    return *name;
}

static tr_status read_flags(tr_task *task, const tr_format_setup *setup, const char *text,
                            tr_avro_options *options)
{
    for (const char *word; (word = next_word(setup->pool, &text));) {
        if (word[0] != '-') /* Pig passes over these too */
            continue;
        const char *value;
        char letter = identify_flag(word, &value);
        if (!letter)
            return TR_FAIL(task, "AvroStorage has no option %s; there are -n, -f, -e, -r and -d",
                           word);
        if (letter == 'c')
            return TR_FAIL(task,
                           "AvroStorage's option %s is not supported, since it names a Java class; "
                           "give the schema in a file, with -f",
                           word);
        options->dialect.allows_recursion |= letter == 'r';
        options->dialect.renames_double_colons |= letter == 'd';
        if (letter == 'r' || letter == 'd')
            continue;
        value = value ? value : next_word(setup->pool, &text);
        if (!value)
            return TR_FAIL(task, "AvroStorage's option %s needs a value", word);
        if (letter == 'n')
            options->namespace = value;
        else if (letter == 'f')
            TR_TRY(read_schema_file(task, setup, value, &options->given));
        else
            TR_TRY(read_example(task, setup, value, options->dialect, &options->given));
    }
    return TR_OK;
}

tr_status tr_avro_builtin_options(tr_task *task, const tr_format_setup *setup, tr_avro_options *out)
{
    *out = (tr_avro_options){.is_nullable = true, .record_name = "pig_output"};
    tr_strings arguments = setup->options;
    if (arguments.count > 2)
        return TR_FAIL(task, "the built-in AvroStorage takes a schema or record name, and a string "
                             "of options; piggybank's needs its full class name");
    const char *first = arguments.count > 0 ? arguments.items[0] : "";
    first += strspn(first, BLANKS);
    if (*first && strchr("{[\"", *first))
        TR_TRY(parse_inline(task, setup->pool, first, &out->given));
    else if (*first)
        out->record_name = first;
    return arguments.count > 1 ? read_flags(task, setup, arguments.items[1], out) : TR_OK;
}

static bool is_key(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

static bool *switch_named(tr_avro_options *options, const char *key)
{
    if (is_key(key, "no_schema_check"))
        return &options->skips_schema_check;
    if (is_key(key, "ignore_bad_files"))
        return &options->ignores_bad_files;
    return is_key(key, "multiple_schemas") ? &options->merges_schemas : NULL;
}

static const char *trim(tr_pool *pool, const char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    return tr_pool_copy(pool, text, length);
}

/* Piggybank's arguments as keys and values in turn. They come so, or as one JSON object. */
static tr_status list_pairs(tr_task *task, const tr_format_setup *setup, tr_avro_options *options,
                            tr_strings *out)
{
    tr_pool *pool = setup->pool;
    tr_strings arguments = setup->options;
    const char *first = arguments.count == 1 ? trim(pool, arguments.items[0]) : "";
    if (*first == '{') {
        json_t *object;
        TR_TRY(
            tr_avro_json_parse(task, pool, first, strlen(first), "given to AvroStorage", &object));
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
            const char *text = json_string_value(json_object_iter_value(at));
            TR_APPEND(pool, out, json_object_iter_key(at));
            TR_APPEND(pool, out,
                      text ? text : tr_avro_json_print(pool, json_object_iter_value(at)));
        }
        return TR_OK;
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *key = trim(pool, arguments.items[i]);
        if (switch_named(options, key)) {
            *switch_named(options, key) = true;
            continue;
        }
        if (++i == arguments.count)
            return TR_FAIL(task, "AvroStorage's option '%s' is unknown or needs a value", key);
        TR_APPEND(pool, out, key);
        TR_APPEND(pool, out, arguments.items[i]);
    }
    return TR_OK;
}

static json_t *find_definition(json_t *json, const char *name)
{
    const char *own = json_string_value(json_object_get(json, "name"));
    bool is_definition = json_object_get(json, "fields") || json_object_get(json, "symbols") ||
                         json_object_get(json, "size");
    if (own && is_definition && strcmp(strrchr(own, '.') ? strrchr(own, '.') + 1 : own, name) == 0)
        return json;
    json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(json); i++)
        found = find_definition(json_array_get(json, i), name);
    for (void *at = json_object_iter(json); !found && at; at = json_object_iter_next(json, at))
        found = find_definition(json_object_iter_value(at), name);
    return found;
}

/* The type of a field such as `address.city`, or NULL. */
static json_t *find_field(tr_pool *pool, const tr_avro_schema *schema, const char *path)
{
    size_t length = strcspn(path, ".");
    const tr_avro_member *field =
        tr_avro_member_named(tr_avro_without_null(schema), tr_pool_copy(pool, path, length));
    if (!field || !field->schema)
        return NULL;
    return path[length] ? find_field(pool, field->schema, path + length + 1) : field->schema->json;
}

static tr_status read_field_type(tr_task *task, tr_pool *pool, const char *value,
                                 const tr_avro_schema *library, json_t **out)
{
    static const char reference[] = "def:";
    *out = NULL;
    if (is_key(value, "NOTNULL"))
        return TR_OK;
    if (strncmp(value, reference, strlen(reference)) != 0) {
        if (tr_is_letter(*value))
            value = tr_pool_printf(pool, "\"%s\"", value);
        return tr_avro_json_parse(task, pool, value, strlen(value), "given to AvroStorage", out);
    }
    if (!library)
        return TR_FAIL(task, "AvroStorage's '%s' needs the option 'data' or 'schema_file'", value);
    const char *name = value + strlen(reference);
    *out = find_definition(library->json, name);
    *out = *out ? *out : find_field(pool, library, name);
    return *out ? TR_OK : TR_FAIL(task, "the schema for '%s' has no such type or field", value);
}

static bool is_field_key(const char *key, uint32_t *index)
{
    size_t length = strlen("field");
    if (strncmp(key, "field", length) != 0 || !tr_is_digit(key[length]))
        return false;
    char *end;
    *index = (uint32_t)tr_min(strtoul(key + length, &end, 10), UINT32_MAX);
    return *end == '\0';
}

static tr_status read_pair(tr_task *task, const tr_format_setup *setup, const char *key,
                           const char *value, const tr_avro_schema *library,
                           tr_avro_options *options)
{
    tr_avro_field_option field;
    if (is_key(key, "schema")) {
        if (tr_is_letter(*value))
            value = tr_pool_printf(setup->pool, "\"%s\"", value);
        return parse_inline(task, setup->pool, value, &options->given);
    }
    if (is_key(key, "schema_uri"))
        return read_schema_file(task, setup, value, &options->given);
    if (is_key(key, "same"))
        return setup->is_store ? read_example(task, setup, value, options->dialect, &options->given)
                               : TR_OK;
    if (is_key(key, "nullable")) {
        options->is_nullable = is_key(value, "true");
    } else if (is_field_key(key, &field.index)) {
        TR_TRY(read_field_type(task, setup->pool, value, library, &field.type));
        TR_APPEND(setup->pool, &options->fields, field);
    } else if (switch_named(options, key)) {
        *switch_named(options, key) = is_key(value, "true");
    } else if (!is_key(key, "debug") && !is_key(key, "index") && !is_key(key, "data") &&
               !is_key(key, "schema_file")) {
        return TR_FAIL(task, "piggybank's AvroStorage has no option '%s'", key);
    }
    return TR_OK;
}

tr_status tr_avro_piggybank_options(tr_task *task, const tr_format_setup *setup,
                                    tr_avro_options *out)
{
    *out = (tr_avro_options){
        .dialect = {.is_piggybank = true, .allows_recursion = true},
        .is_nullable = true,
    };
    tr_strings pairs = {0};
    TR_TRY(list_pairs(task, setup, out, &pairs));

    /* These two only supply the types that `def:` refers to. */
    tr_avro_source library = {0};
    for (uint32_t i = 0; i < pairs.count; i += 2) {
        const char *value = pairs.items[i + 1] = trim(setup->pool, pairs.items[i + 1]);
        if (is_key(pairs.items[i], "data"))
            TR_TRY(read_example(task, setup, value, out->dialect, &library));
        else if (is_key(pairs.items[i], "schema_file"))
            TR_TRY(read_schema_file(task, setup, value, &library));
    }
    for (uint32_t i = 0; i < pairs.count; i += 2)
        TR_TRY(read_pair(task, setup, pairs.items[i], pairs.items[i + 1], library.schema, out));
    out->is_nullable |= out->fields.count > 0;
    return TR_OK;
}
