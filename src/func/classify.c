/* Piggybank's tests of whether a text is a number. A null is no number. */
#include "data/cast.h"
#include "func/kernel.h"

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && tr_is_digit(*at))
        at++;
    return at;
}

/* As Java's Long.parseLong, which allows no spaces and no fraction, unlike Pig's casts. */
TR_INLINE bool is_integer(const char *at, const char *end, uint64_t greatest)
{
    greatest += at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t value = 0;
    for (const char *c = at; c < end; c++) {
        if (!tr_is_digit(*c) || value > greatest / 10)
            return false;
        value = value * 10 + (uint64_t)(*c - '0');
    }
    return at < end && value <= greatest;
}

TR_INLINE bool is_plain_decimal(const char *at, const char *end)
{
    at += at < end && *at == '-';
    const char *point = skip_digits(at, end);
    if (point == at || point == end)
        return point > at;
    return *point == '.' && point + 1 < end && skip_digits(point + 1, end) == end;
}

#define DEFINE_TEST(name, test)                                                          \
    static tr_status name(tr_task *task, const tr_call *call, const tr_vec *const *args, \
                          uint32_t count, const tr_vec **out)                            \
    {                                                                                    \
        tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));            \
        for (uint32_t row = 0; row < count; row++) {                                     \
            const char *start = tr_str_bytes(&args[0]->strs[row]);                       \
            const char *end = start + args[0]->strs[row].length;                         \
            result->booleans[row] = (test);                                              \
        }                                                                                \
        *out = result;                                                                   \
        return TR_OK;                                                                    \
    }

DEFINE_TEST(is_int, is_integer(start, end, INT32_MAX))
DEFINE_TEST(is_long, is_integer(start, end, INT64_MAX))
DEFINE_TEST(is_numeric, is_plain_decimal(start, end))

/* The cast follows Java's parseDouble. That it fails is an answer here, and worth no warning. */
static tr_status is_real(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    atomic_bool ignored;
    const tr_vec *numbers;
    task->warning_flag = &ignored;
    tr_status status = tr_cast(task, args[0], tr_type_of(TR_DOUBLE), &numbers);
    task->warning_flag = NULL;
    TR_TRY(status);
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->booleans[row] = !tr_vec_is_null(numbers, row);
    *out = result;
    return TR_OK;
}

#define ENTRY(name, help, kernel) \
    {TR_EVALUATION name, help, TR_TAKES(TR_CHARARRAY), .result = TR_BOOLEAN, .evaluate = (kernel)}

const tr_function tr_classify_functions[] = {
    ENTRY("IsInt", "Whether the text is an integer that fits an int.", is_int),
    ENTRY("IsLong", "Whether the text is an integer that fits a long.", is_long),
    ENTRY("IsFloat", "Whether the text can be read as a float.", is_real),
    ENTRY("IsDouble", "Whether the text can be read as a double.", is_real),
    ENTRY("IsNumeric", "Whether the text is digits, perhaps with a minus and a fraction.",
          is_numeric),
    {0},
};
