/* The `fs` commands that describe files. */
#pragma once

#include "interp/fs_call.h"

tr_status tr_fs_list(const tr_fs_call *call);  /* -ls and -lsr */
tr_status tr_fs_usage(const tr_fs_call *call); /* -du */
tr_status tr_fs_count(const tr_fs_call *call); /* -count */
