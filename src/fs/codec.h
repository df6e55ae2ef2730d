/* The ways in which a whole file can be compressed, and their names. */
#pragma once

#include "base/name_map.h"
#include "base/task.h"

typedef enum tr_codec {
    TR_CODEC_NONE,
    TR_CODEC_GZIP,
    TR_CODEC_BZIP2,
    TR_CODEC_DEFLATE, /* with zlib's wrapper */
    TR_CODEC_ZSTD,
    TR_CODEC_SNAPPY, /* in Hadoop's blocks */
    TR_CODEC_LZ4,    /* likewise */
} tr_codec;

/* By the path's ending, as in Hadoop. */
tr_codec tr_codec_of_path(const char *path);

/* Such as ".gz"; empty for none. */
const char *tr_codec_ending(tr_codec codec);

const char *tr_codec_name(tr_codec codec);

/* The codec that Pig's or Hadoop's properties, or the ending of its path, ask of an output. */
tr_status tr_codec_for_output(tr_task *task, const tr_name_map *properties, const char *path,
                              tr_codec *out);
