/* Datetimes from and to text and numbers. */
#include "func/kernel.h"

const tr_function tr_datetime_text_functions[] = {
    {0},
};
