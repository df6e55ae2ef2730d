/* Piggybank's XPath functions. */
#include "func/kernel.h"

const tr_function tr_xpath_functions[] = {
    {0},
};
