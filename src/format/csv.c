#include "format/format.h"

const tr_format tr_csv_formats[] = {{0}};
