/* Puts the places of warnings into words. */
#pragma once

#include "base/task.h"

/* Must follow each run, while its files are still listed and unchanged. A line's number takes a
 * second reading of its file up to there, which a run without warnings never pays for. */
void tr_name_warning_places(tr_task *task);
