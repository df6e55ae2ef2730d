/* Functions of bigintegers and bigdecimals. */
#include "func/kernel.h"

const tr_function tr_big_number_functions[] = {
    {0},
};
