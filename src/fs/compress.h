/* Compression in pieces that do not depend on each other, so that threads can share the work. The
 * codec is never TR_CODEC_NONE. */
#pragma once

#include "base/buffer.h"
#include "fs/codec.h"

/* Smaller pieces compress less well; this nearly fills a block of bzip2. */
#define TR_COMPRESSED_PIECE_BYTES (768 * TR_KIB)

/* Appends what is a whole file by itself, and can also follow another. */
tr_status tr_compress(tr_task *task, tr_codec codec, const char *bytes, size_t length,
                      tr_buffer *out);

/* Likewise, except for deflate. Most readers of that stop after one member, so its pieces are bare
 * blocks, which go between an opening and a closing. */
tr_status tr_compress_piece(tr_task *task, tr_codec codec, const char *bytes, size_t length,
                            tr_buffer *out);

#define TR_DEFLATE_OPENING "\x78\x9c"
enum { TR_DEFLATE_OPENING_BYTES = 2, TR_DEFLATE_CLOSING_BYTES = 6, TR_DEFLATE_FIRST_CHECKSUM = 1 };

/* Adds the plain bytes of the next piece to a checksum. */
uint32_t tr_deflate_checksum(uint32_t checksum, const char *bytes, size_t length);

void tr_deflate_closing(uint32_t checksum, char out[static TR_DEFLATE_CLOSING_BYTES]);
