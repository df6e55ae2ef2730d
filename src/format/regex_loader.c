#include "format/format.h"

const tr_format tr_regex_formats[] = {{0}};
