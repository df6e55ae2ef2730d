/* ROUND_TO, which is BigDecimal.setScale on the shortest decimal of a double. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "func/kernel.h"
#include "func/numeral.h"

static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* Below MOST_SCALED, the product of a double and a power of ten is nearer than MARGIN to the
 * product of its decimal. */
#define MOST_SCALED 1e12
#define MARGIN 1e-3

/* Plain arithmetic decides most cases. False for the others. */
TR_INLINE bool round_quickly(double value, int32_t places, tr_rounding mode, double *out)
{
    if ((uint32_t)places >= TR_LENGTH(powers_of_ten) || mode == TR_ROUND_UNNECESSARY)
        return false;
    double power = powers_of_ten[places];
    double magnitude = fabs(value);
    double scaled = magnitude * power;
    if (!(scaled < MOST_SCALED))
        return false;
    int64_t whole = (int64_t)scaled;
    double fraction = scaled - (double)whole;
    int versus_half = fraction > 0.5 ? 1 : -1;
    if (fabs(fraction - 0.5) < MARGIN) {
        if (((double)whole + 0.5) / power != magnitude)
            return false;
        versus_half = 0;
    } else if (fabs(fraction - 0.5) > 0.5 - MARGIN && mode < TR_ROUND_HALF_UP) {
        *out = value;
        return (double)(whole + (fraction > 0.5)) / power == magnitude;
    }
    whole += tr_rounds_away(mode, value < 0, versus_half, whole & 1);
    *out = copysign((double)whole / power, value);
    return true;
}

/* False if the number is not finite, or needs rounding where the mode forbids it. */
static bool round_by_digits(double value, int32_t places, tr_rounding mode, double *out)
{
    if (!isfinite(value))
        return false;
    char text[2 * TR_SCIENTIFIC_BYTES];
    tr_numeral number = tr_numeral_of_double(value, text);
    *out = value;
    if (number.point + places >= number.count)
        return true;
    tr_numeral_round(&number, number.point + places, mode);
    double magnitude = 0;
    if (number.count > 0) {
        int added = snprintf(text + number.count, TR_SCIENTIFIC_BYTES, "e%" PRId64,
                             number.point - number.count);
        if (!tr_charconv_parse(text, (size_t)(number.count + added), false, &magnitude))
            magnitude = number.point > 0 ? INFINITY : 0;
    }
    *out = copysign(magnitude, value);
    return mode != TR_ROUND_UNNECESSARY || value == 0;
}

static tr_status round_to(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    for (uint32_t i = 1; i < call->argument_count; i++)
        tr_warn_of_nulls(task, args[i]);
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    bool is_float = result->type->kind == TR_FLOAT;
    for (uint32_t row = 0; row < count; row++) {
        double value = is_float ? args[0]->floats[row] : args[0]->doubles[row];
        int32_t places = args[1]->ints[row];
        int32_t mode = call->argument_count > 2 ? args[2]->ints[row] : TR_ROUND_HALF_EVEN;
        double rounded;
        /* Adding zero turns -0.0, which a BigDecimal cannot be, into 0.0. */
        if ((uint32_t)mode > TR_ROUND_UNNECESSARY ||
            !(round_quickly(value, places, (tr_rounding)mode, &rounded) ||
              round_by_digits(value, places, (tr_rounding)mode, &rounded)))
            TR_TRY(tr_result_refuse(task, result, row, NULL));
        else if (is_float)
            result->floats[row] = (float)rounded + 0.0F;
        else
            result->doubles[row] = rounded + 0.0;
    }
    return tr_result_finish(task, call, args, result, out);
}

static const char plain_help[] = "The number rounded to some decimal places; halves go to even.";
static const char mode_help[] = "The same in a mode from 0 to 7: up, down, ceiling, floor, half "
                                "up, half down, half even, exact.";

const tr_function tr_round_to_functions[] = {
    {"ROUND_TO", plain_help, TR_TAKES(TR_FLOAT, TR_INT), .result = TR_FLOAT, .evaluate = round_to},
    {"ROUND_TO", plain_help, TR_TAKES(TR_DOUBLE, TR_INT), .result = TR_DOUBLE,
     .evaluate = round_to},
    {"ROUND_TO", mode_help, TR_TAKES(TR_FLOAT, TR_INT, TR_INT), .result = TR_FLOAT,
     .evaluate = round_to},
    {"ROUND_TO", mode_help, TR_TAKES(TR_DOUBLE, TR_INT, TR_INT), .result = TR_DOUBLE,
     .evaluate = round_to},
    {0},
};
