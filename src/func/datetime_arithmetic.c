/* Durations, and the time between datetimes. */
#include "func/kernel.h"

const tr_function tr_datetime_arithmetic_functions[] = {
    {0},
};
