#include "format/format.h"

const tr_format tr_fixed_width_formats[] = {{0}};
