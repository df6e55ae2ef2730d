/* The parts of a datetime. */
#include "func/kernel.h"

const tr_function tr_datetime_fields_functions[] = {
    {0},
};
