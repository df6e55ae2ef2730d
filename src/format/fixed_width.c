#include "format/fixed_width.h"

#include <stdlib.h>
#include <strings.h>

#include "format/piggybank_text.h"
#include "lang/schema_text.h"

enum { LAST_PLACE = 1 << 24 };

/* Reads a number between blanks. Leaves `out` as it is if there is none. */
static bool read_place(const char **next, unsigned long *out)
{
    static const char blanks[] = " \t\r\n";
    char *end = (char *)*next + strspn(*next, blanks);
    bool has_number = tr_is_digit(*end);
    if (has_number)
        *out = strtoul(end, &end, 10);
    *next = end + strspn(end, blanks);
    return has_number;
}

/* One of `3`, `3-8`, `-8` and `3-`. */
static bool read_range(const char **next, tr_place_range *out)
{
    unsigned long first = 1;
    bool is_given = read_place(next, &first);
    unsigned long last = first;
    bool is_open = false;
    if (**next == '-') {
        ++*next;
        is_given = true;
        is_open = !read_place(next, &last);
    }
    *out = (tr_place_range){(uint32_t)first - 1, is_open ? TR_OPEN_END : (uint32_t)last};
    return is_given && first >= 1 && first <= last && last <= LAST_PLACE &&
           (**next == ',' || **next == '\0');
}

static tr_status read_layout(tr_task *task, const tr_format_setup *setup, uint32_t most_arguments,
                             tr_format_use *use, tr_fixed_layout *layout)
{
    const char *name = use->format->name;
    use->settings = layout;
    layout->properties = setup->properties;
    if (setup->options.count == 0 || setup->options.count > most_arguments) {
        return TR_FAIL(task,
                       "%s takes 1 to %u arguments, first the ranges, such as '-5, 7-12, 14-'",
                       name, most_arguments);
    }
    const char *next = setup->options.items[0];
    do {
        const char *start = next;
        tr_place_range range;
        if (!read_range(&next, &range)) {
            return TR_FAIL(task, "%s's range '%.*s' is not like 3, 3-8, -8 or 3-, within 1 to %d",
                           name, (int)strcspn(start, ","), start, LAST_PLACE);
        }
        TR_APPEND(setup->pool, &layout->ranges, range);
        next += *next == ',';
    } while (*next);
    return TR_OK;
}

/* Any other word means no header, as in Pig. */
static bool has_header(tr_strings options, const char *word)
{
    return options.count > 1 && strcasecmp(options.items[1], word) == 0;
}

static tr_status check_width(tr_task *task, const tr_format_use *use, const tr_fixed_layout *layout)
{
    if (use->schema->kind == TR_ROW || use->schema->field_count <= layout->ranges.count)
        return TR_OK;
    return TR_FAIL(task, "%s has %u fields, but ranges for only %u", use->format->name,
                   use->schema->field_count, layout->ranges.count);
}

static const tr_type *untyped_schema(tr_pool *pool, uint32_t count)
{
    tr_field *fields = TR_POOL_NEW(pool, tr_field, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (tr_field){tr_pool_printf(pool, "f%u", i), tr_type_of(TR_BYTEARRAY)};
    return tr_type_tuple(pool, fields, count);
}

static tr_status configure_loader(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_fixed_layout *layout = TR_POOL_NEW(setup->pool, tr_fixed_layout, 1);
    TR_TRY(read_layout(task, setup, 3, use, layout));
    layout->skips_header = has_header(setup->options, "SKIP_HEADER");
    if (setup->options.count > 2)
        TR_TRY(tr_parse_schema_text(task, setup->pool, setup->options.items[2], &layout->schema));
    else
        layout->schema = untyped_schema(setup->pool, layout->ranges.count);
    for (uint32_t i = 0; i < layout->schema->field_count; i++) {
        tr_kind kind = layout->schema->fields[i].type->kind;
        if (tr_kind_is_nested(kind))
            return TR_FAIL(task, "FixedWidthLoader cannot load a %s", tr_kind_name(kind));
    }
    use->schema = layout->schema;
    return check_width(task, use, layout);
}

static tr_status configure_storer(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_fixed_layout *layout = TR_POOL_NEW(setup->pool, tr_fixed_layout, 1);
    TR_TRY(read_layout(task, setup, 2, use, layout));
    TR_TRY(check_width(task, use, layout));
    if (setup->schema->kind == TR_ROW)
        return TR_FAIL(task, "FixedWidthStorer needs a relation with a schema");
    return has_header(setup->options, "WRITE_HEADER") ? tr_make_header_of_names(task, setup, use)
                                                      : TR_OK;
}

const tr_format tr_fixed_width_formats[] = {
    {"FixedWidthLoader", TR_PIGGYBANK_PACKAGE, .configure = configure_loader,
     .read_combined = tr_fixed_width_read},
    {"FixedWidthStorer", TR_PIGGYBANK_PACKAGE, .configure = configure_storer,
     .write = tr_fixed_width_write},
    {0},
};
