/* Piggybank's Bin, BinCond and Decode, which pick one of several labels. */
#include "data/cast.h"
#include "data/pack.h"
#include "func/kernel.h"

typedef enum chooser { BIN, BIN_COND, DECODE } chooser;

/* The arguments after the value, if there is one, are pairs of a test and a label, and then a last
 * label. In Bin's pairs the label comes first. */
TR_INLINE uint32_t first_test(chooser kind)
{
    if (kind == BIN)
        return 2;
    return kind == DECODE;
}

TR_INLINE bool passes(chooser kind, const tr_vec *value, const tr_vec *test, uint32_t row)
{
    if (kind == BIN)
        return value->doubles[row] <= test->doubles[row];
    return kind == DECODE ? tr_str_equal(&value->strs[row], &test->strs[row]) : test->booleans[row];
}

/* NULL if a test that had to be made is null. */
TR_INLINE const tr_vec *pick_label(chooser kind, const tr_vec *const *args, uint32_t last,
                                   uint32_t row)
{
    for (uint32_t test = first_test(kind); test < last; test += 2) {
        if (tr_vec_is_null(args[test], row))
            return NULL;
        if (passes(kind, args[0], args[test], row))
            return args[kind == BIN ? test - 1 : test + 1];
    }
    return args[last];
}

TR_INLINE tr_status choose(chooser kind, tr_task *task, const tr_call *call,
                           const tr_vec *const *args, uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_vec *label = pick_label(kind, args, call->argument_count - 1, row);
        if (tr_vec_is_null(args[0], row) || (label && tr_vec_is_null(label, row)))
            TR_TRY(tr_vec_set_null(task, result, row));
        else if (label)
            result->strs[row] = label->strs[row];
        else
            TR_TRY(tr_result_refuse(task, result, row, NULL));
    }
    *out = result;
    return TR_OK;
}

static tr_status bin(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                     const tr_vec **out)
{
    return choose(BIN, task, call, args, count, out);
}

static tr_status bin_cond(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    return choose(BIN_COND, task, call, args, count, out);
}

static tr_status decode(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    const tr_vec **keyed = TR_SCRATCH(task, const tr_vec *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        keyed[i] = args[i];
        if (args[i]->type->kind != TR_CHARARRAY)
            TR_TRY(tr_pack_canonical(task, args[i], &keyed[i]));
    }
    return choose(DECODE, task, call, keyed, count, out);
}

/* Asks for the value and the tests in `tested`, and for the labels as chararrays. */
static tr_status bind_choice(tr_task *task, tr_pool *pool, chooser kind, const tr_type *tested,
                             tr_call *call)
{
    uint32_t last = call->argument_count - 1;
    if (last % 2 == (kind == BIN_COND)) {
        return TR_FAIL_AT(task, call->position, "%s takes an %s number of arguments",
                          call->function->name, kind == BIN_COND ? "odd" : "even");
    }
    for (uint32_t i = 0; i <= last; i++) {
        bool is_tested = i == 0 || (i < last && i % 2 == first_test(kind) % 2);
        const tr_type *wanted = is_tested ? tested : tr_type_of(TR_CHARARRAY);
        const tr_type *given = call->arguments[i].type;
        const tr_type *common = tr_cast_common_type(pool, given, wanted);
        if (!common || !tr_type_equal(common, wanted)) {
            return TR_FAIL_AT(task, call->position, "argument %u of %s must be %s, not %s", i + 1,
                              call->function->name, tr_type_describe(pool, wanted),
                              tr_type_describe(pool, given));
        }
        call->arguments[i].type = wanted;
    }
    return TR_OK;
}

static tr_status bind_bin(tr_task *task, tr_pool *pool, tr_call *call)
{
    return bind_choice(task, pool, BIN, tr_type_of(TR_DOUBLE), call);
}

static tr_status bind_bin_cond(tr_task *task, tr_pool *pool, tr_call *call)
{
    return bind_choice(task, pool, BIN_COND, tr_type_of(TR_BOOLEAN), call);
}

static tr_status bind_decode(tr_task *task, tr_pool *pool, tr_call *call)
{
    const tr_type *tested = call->arguments[0].type;
    for (uint32_t i = 1; i + 1 < call->argument_count; i += 2) {
        const tr_type *common = tr_cast_common_type(pool, tested, call->arguments[i].type);
        tested = common ? common : tested;
    }
    return bind_choice(task, pool, DECODE, tested, call);
}

const tr_function tr_decode_functions[] = {
    {TR_EVALUATION "decode.Bin",
     "Of (value, label, bound, ..., label): the label before the first bound that is not below "
     "the value, else the last.",
     TR_TAKES(TR_DOUBLE, TR_CHARARRAY, TR_DOUBLE, TR_DYNAMIC), .is_variadic = true,
     .result = TR_CHARARRAY, .bind = bind_bin, .evaluate = bin},
    {TR_EVALUATION "decode.BinCond",
     "Of (condition, label, ..., label): the label after the first true condition, else the last.",
     TR_TAKES(TR_BOOLEAN, TR_CHARARRAY, TR_DYNAMIC), .is_variadic = true, .result = TR_CHARARRAY,
     .bind = bind_bin_cond, .evaluate = bin_cond},
    {TR_EVALUATION "decode.Decode",
     "Of (value, key, label, ..., label): the label after the first key that equals the value, "
     "else the last.",
     TR_TAKES(TR_DYNAMIC, TR_DYNAMIC, TR_CHARARRAY, TR_DYNAMIC), .is_variadic = true,
     .result = TR_CHARARRAY, .bind = bind_decode, .evaluate = decode},
    {0},
};
