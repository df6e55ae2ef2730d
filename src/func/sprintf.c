/* SPRINTF, which is Java's String.format. A null argument makes the result null. */
#include <unistr.h>

#include "data/cast.h"
#include "func/case.h"
#include "func/kernel.h"
#include "func/template_number.h"
#include "func/text.h"

/* An argument in each type that some specifier has wanted so far. */
typedef const tr_vec *argument_forms[TR_KIND_COUNT];

typedef struct formatting {
    const tr_call *call;
    const tr_vec *const *args;
    argument_forms *forms;
    tr_template template;
    const tr_vec **columns; /* what each piece shows */
    tr_builder builder;
    tr_builder spare; /* for changes of case and for digits */
    tr_str in_hand;   /* not on the stack, which has no padding */
} formatting;

/* The kind in which a specifier reads an argument, or TR_KIND_COUNT if Java refuses the pair. Java
 * refuses a bytearray as a number too, but here it is cast. Big numbers are read as their text. */
static tr_kind wanted_kind(char conversion, tr_kind given)
{
    bool is_integer = given == TR_INT || given == TR_LONG || tr_kind_is_untyped(given);
    switch (conversion) {
    case 's':
        return TR_CHARARRAY;
    case 'b':
        return given == TR_DYNAMIC ? TR_BOOLEAN : given;
    case 'c':
        return is_integer && given != TR_LONG ? TR_INT : TR_KIND_COUNT;
    case 'd':
    case 'o':
    case 'x':
        if (given == TR_BIGINTEGER && conversion == 'd')
            return TR_CHARARRAY;
        return is_integer ? TR_LONG : TR_KIND_COUNT;
    default:
        if (given == TR_FLOAT || given == TR_DOUBLE || tr_kind_is_untyped(given))
            return TR_DOUBLE;
        return given == TR_BIGDECIMAL ? TR_CHARARRAY : TR_KIND_COUNT;
    }
}

static tr_status read_format(tr_task *task, const tr_call *call, const tr_str *format,
                             tr_template *out)
{
    TR_TRY(tr_template_parse(task, call->position, format, call->argument_count - 1, out));
    for (const tr_piece *piece = out->pieces; piece < out->pieces + out->count; piece++) {
        if (!piece->conversion)
            continue;
        tr_kind given = call->arguments[piece->argument].type->kind;
        if (wanted_kind(piece->conversion, given) == TR_KIND_COUNT) {
            return TR_FAIL_AT(task, call->position,
                              "in the format of SPRINTF, '%.*s' cannot show a value of type %s",
                              (int)tr_min(piece->text.length, TR_KIB), tr_str_bytes(&piece->text),
                              tr_kind_name(given));
        }
    }
    return TR_OK;
}

static tr_status convert(tr_task *task, const tr_vec *values, tr_kind kind, const tr_vec **out)
{
    *out = values;
    if (values->type->kind == kind)
        return TR_OK;
    return kind == TR_CHARARRAY ? tr_text_of(task, values, out)
                                : tr_cast(task, values, tr_type_of(kind), out);
}

static tr_status use_format(tr_task *task, formatting *f, const tr_str *format)
{
    TR_TRY(read_format(task, f->call, format, &f->template));
    f->columns = TR_SCRATCH_ZEROED(task, const tr_vec *, f->template.count);
    for (uint32_t i = 0; i < f->template.count; i++) {
        const tr_piece *piece = &f->template.pieces[i];
        if (!piece->conversion)
            continue;
        const tr_vec *values = f->args[piece->argument];
        tr_kind kind = wanted_kind(piece->conversion, values->type->kind);
        const tr_vec **form = &f->forms[piece->argument][kind];
        if (!*form)
            TR_TRY(convert(task, values, kind, form));
        f->columns[i] = *form;
    }
    return TR_OK;
}

/* Half of a surrogate pair becomes the '?' that Pig would print for it. */
static tr_status add_text(formatting *f, const tr_piece *piece, const tr_str *text)
{
    if (piece->is_upper) {
        TR_TRY(tr_str_to_upper(&f->spare, text, &f->in_hand));
        text = &f->in_hand;
    }
    if (piece->precision < 0)
        return tr_builder_add_str(&f->builder, text);
    tr_utf8_place end = tr_utf8_locate(tr_str_bytes(text), text->length, (size_t)piece->precision);
    size_t length = tr_min(end.offset, text->length) - (end.splits_pair ? 4 : 0);
    TR_TRY(tr_builder_add(&f->builder, tr_str_bytes(text), length));
    return tr_builder_add_literal(&f->builder, end.splits_pair ? "?" : "");
}

static tr_status add_truth(formatting *f, const tr_piece *piece, const tr_vec *column, uint32_t row)
{
    static const tr_str yes = {.length = 4, .inlined = "true"};
    static const tr_str no = {.length = 5, .inlined = "false"};
    f->in_hand = column->type->kind != TR_BOOLEAN || column->booleans[row] ? yes : no;
    return add_text(f, piece, &f->in_hand);
}

static tr_status add_character(formatting *f, const tr_piece *piece, int32_t code_point)
{
    tr_str *text = &f->in_hand;
    *text = (tr_str){.inlined = "?"};
    int length = u8_uctomb((uint8_t *)text->inlined, (ucs4_t)code_point, TR_STR_INLINE_BYTES);
    text->length = length > 0 ? (uint32_t)length : 1;
    return add_text(f, piece, text);
}

static tr_status add_big_number(formatting *f, const tr_piece *piece, const tr_str *text)
{
    TR_TRY(tr_builder_reserve(&f->spare, text->length));
    tr_numeral number = tr_numeral_read(tr_str_bytes(text), text->length, f->spare.bytes);
    return tr_format_numeral(&f->builder, piece, &number);
}

static tr_status add_value(formatting *f, const tr_piece *piece, const tr_vec *column, uint32_t row)
{
    if (piece->conversion == 's')
        return add_text(f, piece, &column->strs[row]);
    if (piece->conversion == 'b')
        return add_truth(f, piece, column, row);
    switch (column->type->kind) {
    case TR_INT:
        return add_character(f, piece, column->ints[row]);
    case TR_LONG:
        return tr_format_integer(&f->builder, piece, column->longs[row],
                                 f->args[piece->argument]->type->kind == TR_INT ? 32 : 64);
    case TR_DOUBLE:
        return tr_format_double(&f->builder, piece, column->doubles[row]);
    default:
        return add_big_number(f, piece, &column->strs[row]);
    }
}

static tr_status justify(tr_builder *builder, const tr_piece *piece, size_t start)
{
    size_t length = builder->length - start;
    size_t units = length ? tr_utf8_count_units(builder->bytes + start, length) : 0;
    if (units >= piece->width)
        return TR_OK;
    size_t offset = piece->flags & TR_FLAG_LEFT ? builder->length : start;
    return tr_format_pad(builder, offset, piece->width - units, ' ');
}

static tr_status format_row(formatting *f, uint32_t row, tr_vec *result)
{
    for (uint32_t i = 0; i < f->template.count; i++) {
        const tr_piece *piece = &f->template.pieces[i];
        const tr_vec *column = f->columns[i];
        size_t start = f->builder.length;
        if (column && tr_vec_is_null(column, row)) {
            f->builder.length = 0;
            return tr_vec_set_null(f->builder.task, result, row);
        }
        TR_TRY(column ? add_value(f, piece, column, row)
                      : tr_builder_add_str(&f->builder, &piece->text));
        if (piece->width > 0)
            TR_TRY(justify(&f->builder, piece, start));
    }
    result->strs[row] = tr_builder_take(&f->builder);
    return TR_OK;
}

static tr_status format_values(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    formatting *f = TR_SCRATCH(task, formatting, 1);
    *f = (formatting){call, args, TR_SCRATCH_ZEROED(task, argument_forms, call->argument_count),
                      .builder.task = task, .spare.task = task};
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    const tr_str *format = NULL;
    for (uint32_t row = 0; row < count; row++) {
        if (tr_any_argument_is_null(call, args, row))
            continue;
        if (!format || !tr_str_equal(format, &args[0]->strs[row])) {
            format = &args[0]->strs[row];
            TR_TRY(use_format(task, f, format));
        }
        TR_TRY(format_row(f, row, result));
    }
    TR_TRY(tr_result_finish(task, call, args, result, out));
    result->is_ascii = false; /* %c makes any character from a number */
    return TR_OK;
}

static tr_status bind_format(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)pool;
    const tr_str *format = tr_call_literal(call, 0);
    if (!format)
        return TR_OK;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_template template;
    tr_status status = read_format(task, call, format, &template);
    tr_arena_release(&task->scratch, mark);
    return status;
}

static const char help[] = "The values put into a format, as by Java's String.format.";

const tr_function tr_sprintf_functions[] = {
    {"SPRINTF", help, TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY, .bind = bind_format,
     .evaluate = format_values},
    {"SPRINTF", help, TR_TAKES(TR_CHARARRAY, TR_DYNAMIC), .is_variadic = true,
     .result = TR_CHARARRAY, .bind = bind_format, .evaluate = format_values},
    {0},
};
