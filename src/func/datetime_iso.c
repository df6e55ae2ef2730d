/* Piggybank's functions of ISO 8601 text. */
#include "func/kernel.h"

const tr_function tr_datetime_iso_functions[] = {
    {0},
};
