#include "format/format.h"

const tr_format tr_json_formats[] = {{0}};
