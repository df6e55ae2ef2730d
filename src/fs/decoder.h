/* Decompression as a stream: bytes go in and come out in any amounts. Members that follow one
 * another in a file make one stream. */
#pragma once

#include "base/buffer.h"
#include "fs/codec.h"

typedef struct tr_decoder tr_decoder;

/* What is left to take and to fill. Each is less than 4 GB. */
typedef struct tr_decoder_window {
    char *in;
    size_t in_bytes;
    char *out;
    size_t out_bytes;
} tr_decoder_window;

/* NULL if memory is refused. */
tr_decoder *tr_decoder_new(tr_budget *budget, tr_codec codec);

/* Whether the decoder is at the end of a stream of this codec, and so can go on to another. */
bool tr_decoder_restart(tr_decoder *decoder, tr_codec codec);

/* Goes on until the output is full or it needs more input. TR_FAILED means that the data is
 * damaged, and sets no message. */
tr_status tr_decoder_run(tr_decoder *decoder, tr_decoder_window *window);

/* Whether the input may end here. */
bool tr_decoder_is_complete(const tr_decoder *decoder);

void tr_decoder_free(tr_decoder *decoder);
