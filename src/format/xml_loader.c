#include "format/format.h"

const tr_format tr_xml_formats[] = {{0}};
