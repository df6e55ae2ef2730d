#include "format/format.h"

const tr_format tr_avro_formats[] = {{0}};
