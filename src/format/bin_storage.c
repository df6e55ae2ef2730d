#include "format/format.h"

const tr_format tr_bin_formats[] = {{0}};
