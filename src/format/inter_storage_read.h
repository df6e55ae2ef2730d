/* Reading one split of an InterStorage file: the blocks whose markers start within it. */
#pragma once

#include "format/format.h"

tr_status tr_inter_read_split(tr_task *task, const void *settings, const tr_scan_request *request,
                              const tr_split *split);
