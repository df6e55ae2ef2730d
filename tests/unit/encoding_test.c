/* The block encoding: round trips over random schemas, sizes, and damage. */
#include "base/hash.h"
#include "data/encoding_parts.h"
#include "data/list.h"
#include "data/text_print.h"
#include "random_vec.h"

enum { MOST_COLUMNS = 4 };

typedef struct sample {
    const tr_vec *columns[MOST_COLUMNS];
    const tr_type *types[MOST_COLUMNS];
    uint32_t row_count;
    tr_block_source source;
    char *bytes; /* in scratch, where AddressSanitizer guards the padding's end */
    size_t length;
} sample;

static void encode(fixture *f, tr_block_codec codec, sample *block)
{
    tr_buffer buffer = tr_buffer_make(&f->budget);
    assert_ok(f, tr_block_encode(&f->task, block->columns, block->source.column_count,
                                 block->row_count, block->source.scope, codec, &buffer));
    block->length = buffer.length;
    block->bytes = tr_arena_take(&f->task.scratch, buffer.length);
    assert_non_null(block->bytes);
    memcpy(block->bytes, buffer.bytes, buffer.length);
    tr_buffer_clear(&buffer);
}

static void encode_random(generator *g, uint32_t row_count, tr_block_scope scope, sample *out)
{
    out->row_count = row_count;
    out->source = (tr_block_source){"here", out->types, random_below(g, MOST_COLUMNS + 1), scope};
    for (uint32_t i = 0; i < out->source.column_count; i++) {
        out->types[i] = random_type(g, 3);
        out->columns[i] = random_vec(g, out->types[i], row_count, 2);
    }
    encode(g->f, (tr_block_codec)random_below(g, TR_BLOCK_ZSTD + 1), out);
}

static void encode_one(fixture *f, const tr_vec *column, tr_block_codec codec, sample *out)
{
    *out = (sample){{column}, {column->type}, .row_count = column->count};
    out->source = (tr_block_source){"here", out->types, 1, TR_BLOCK_PORTABLE};
    encode(f, codec, out);
}

static tr_status open_sample(fixture *f, const sample *block, tr_batch **out)
{
    return tr_block_open(&f->task, &block->source, block->bytes, block->length, out);
}

static void assert_same_view(const tr_vec *expected, const tr_vec *actual, uint32_t row)
{
    const tr_str *str = &actual->strs[row];
    assert_true(tr_str_equal(&expected->strs[row], str));
    for (uint32_t i = 0; actual->is_ascii && i < str->length; i++)
        assert_true((uint8_t)tr_str_bytes(str)[i] < 0x80);
}

/* Bit for bit, and with the zeros in null rows. */
static void assert_same(fixture *f, const tr_vec *expected, const tr_vec *actual)
{
    assert_true(tr_type_equal(expected->type, actual->type));
    assert_int_equal(expected->count, actual->count);
    tr_kind kind = expected->type->kind;
    for (uint32_t row = 0; row < expected->count; row++) {
        assert_int_equal(tr_vec_is_null(expected, row), tr_vec_is_null(actual, row));
        if (tr_kind_is_view(kind))
            assert_same_view(expected, actual, row);
        else if (tr_kind_is_list(kind))
            assert_int_equal(expected->spans[row].count, actual->spans[row].count);
    }
    if (tr_kind_is_list(kind)) {
        assert_ok(f, tr_list_open(&f->task, expected, NULL, &expected));
        assert_ok(f, tr_list_open(&f->task, actual, NULL, &actual));
        assert_same(f, expected, actual);
    } else if (kind == TR_TUPLE) {
        for (uint32_t i = 0; i < expected->type->field_count; i++)
            assert_same(f, expected->children[i], actual->children[i]);
    } else if (!tr_kind_is_view(kind)) {
        assert_memory_equal(expected->data, actual->data, expected->count * tr_kind_bytes(kind));
    }
}

static void assert_round_trip(fixture *f, const sample *block)
{
    tr_block_size size;
    tr_batch *batch;
    assert_ok(f, tr_block_measure(&f->task, "here", block->bytes, &size));
    assert_int_equal(size.bytes, block->length);
    assert_int_equal(size.row_count, block->row_count);
    assert_ok(f, open_sample(f, block, &batch));
    assert_int_equal(batch->row_count, block->row_count);
    for (uint32_t i = block->source.column_count; i-- > 0;) {
        const tr_vec *column;
        assert_ok(f, tr_batch_column(&f->task, batch, i, &column));
        assert_same(f, block->columns[i], column);
    }
}

static void random_schemas_come_back(void **state)
{
    fixture *f = *state;
    tr_arena_mark mark = tr_arena_here(&f->task.scratch);
    for (uint64_t seed = 0; seed < 3000; seed++) {
        generator g = {f, seed};
        sample block;
        uint32_t row_count = random_below(&g, seed % 50 ? 70 : 1500);
        encode_random(&g, row_count, seed % 3 ? TR_BLOCK_PORTABLE : TR_BLOCK_PRIVATE, &block);
        assert_round_trip(f, &block);
        tr_arena_release(&f->task.scratch, mark);
    }
}

enum { ROWS = 1000, MOST_OVERHEAD_BYTES = 64 };

static tr_vec *new_column(fixture *f, tr_kind kind)
{
    tr_vec *column = tr_vec_new(&f->task, tr_type_of(kind), ROWS);
    assert_non_null(column);
    return column;
}

static void assert_bits_per_row(fixture *f, const tr_vec *column, size_t bits)
{
    sample block;
    encode_one(f, column, TR_BLOCK_PLAIN, &block);
    assert_round_trip(f, &block);
    assert_in_range(block.length, ROWS * bits / 8, ROWS * bits / 8 + MOST_OVERHEAD_BYTES);
}

static void values_take_few_bits(void **state)
{
    fixture *f = *state;
    generator g = {f, 1};
    tr_vec *narrow = new_column(f, TR_LONG);
    tr_vec *rising = new_column(f, TR_LONG);
    tr_vec *prices = new_column(f, TR_DOUBLE);
    tr_vec *words = new_column(f, TR_CHARARRAY);
    const char *text = tr_pool_printf(&f->pool, "abcd");
    for (uint32_t row = 0; row < ROWS; row++) {
        narrow->longs[row] = (int64_t)random_bits(&g, 10) - (1LL << 40);
        rising->longs[row] = 1000000LL * row;
        prices->doubles[row] = (double)random_bits(&g, 16) / 100;
        words->strs[row] = tr_str_view(text, 1 + random_below(&g, 4));
    }
    assert_bits_per_row(f, narrow, 10);
    assert_bits_per_row(f, rising, 0);
    assert_bits_per_row(f, prices, 16);
    assert_bits_per_row(f, words, 2);
}

static void codecs_shrink_what_they_can(void **state)
{
    fixture *f = *state;
    tr_vec *lines = new_column(f, TR_CHARARRAY);
    for (uint32_t row = 0; row < ROWS; row++) {
        const char *line = tr_pool_printf(&f->pool, "much the same text in line %u", row);
        lines->strs[row] = tr_str_view(line, (uint32_t)strlen(line));
    }
    sample plain;
    encode_one(f, lines, TR_BLOCK_PLAIN, &plain);
    for (tr_block_codec codec = TR_BLOCK_LZ4; codec <= TR_BLOCK_ZSTD; codec++) {
        sample packed;
        encode_one(f, lines, codec, &packed);
        assert_round_trip(f, &packed);
        assert_true(packed.length < plain.length / 3);
    }
}

static void any_changed_or_missing_byte_is_an_error(void **state)
{
    fixture *f = *state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        generator g = {f, seed};
        sample block;
        tr_batch *batch;
        encode_random(&g, 20, TR_BLOCK_PORTABLE, &block);
        for (size_t i = 0; i < block.length; i++) {
            char original = block.bytes[i];
            block.bytes[i] = (char)(original ^ 1 << random_below(&g, 8));
            assert_fails(f, open_sample(f, &block, &batch), "here: ");
            block.bytes[i] = original;
        }
        while (block.length-- > 0)
            assert_fails(f, open_sample(f, &block, &batch), "here: a block is cut short");
    }
}

static void foreign_blocks_are_refused(void **state)
{
    fixture *f = *state;
    sample block;
    tr_batch *batch;
    encode_one(f, tr_vec_constant_string(&f->pool, "x", 1), TR_BLOCK_PLAIN, &block);
    block.source.scope = TR_BLOCK_PRIVATE;
    assert_fails(f, open_sample(f, &block, &batch), "other types");
    block.source.scope = TR_BLOCK_PORTABLE;
    block.types[0] = tr_type_of(TR_BYTEARRAY);
    assert_fails(f, open_sample(f, &block, &batch), "other types");
    block.bytes[offsetof(tr_block_header, version)] = 9;
    assert_fails(f, open_sample(f, &block, &batch), "version 9");
    block.bytes[0] = 'P';
    assert_fails(f, open_sample(f, &block, &batch), "not a block");
}

static void correct_checksum(sample *block)
{
    size_t start = offsetof(tr_block_header, bytes);
    tr_store_word(tr_hash_bytes(block->bytes + start, block->length - start),
                  block->bytes + offsetof(tr_block_header, checksum));
}

/* Printing reads every byte of every value. */
static tr_status decode_and_print(fixture *f, const sample *block)
{
    tr_batch *batch;
    TR_TRY(open_sample(f, block, &batch));
    for (uint32_t i = 0; i < batch->column_count; i++) {
        const tr_vec *column;
        const tr_vec *rows;
        TR_TRY(tr_batch_column(&f->task, batch, i, &column));
        tr_type row_type = {TR_TUPLE, 1, &(tr_field){NULL, column->type}};
        TR_TRY(tr_tuple_make(&f->task, &row_type, column->count, &column, NULL, &rows));
        tr_buffer text = tr_buffer_make(&f->budget);
        tr_status status = tr_print_lines(&f->task, rows, "", 0, &text);
        tr_buffer_clear(&text);
        TR_TRY(status);
    }
    return TR_OK;
}

static void damage_behind_a_valid_checksum_is_safe(void **state)
{
    fixture *f = *state;
    /* False lengths may ask for much memory, which is slow to fill. */
    f->budget.limit_bytes = 16 * TR_MIB;
    uint32_t accepted = 0;
    uint32_t refused = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        generator g = {f, seed};
        sample block;
        encode_random(&g, 1 + random_below(&g, 30), TR_BLOCK_PORTABLE, &block);
        size_t body_length = block.length - TR_BLOCK_HEADER_BYTES;
        tr_arena_mark mark = tr_arena_here(&f->task.scratch);
        for (uint32_t i = 0; i < 50 && body_length > 0; i++) {
            char *byte = block.bytes + TR_BLOCK_HEADER_BYTES + random_below(&g, body_length);
            char original = *byte;
            *byte = (char)random_bits(&g, 1 + random_below(&g, 8));
            correct_checksum(&block);
            tr_status status = decode_and_print(f, &block);
            if (status == TR_FAILED)
                assert_fails(f, status, "here: ");
            accepted += status == TR_OK;
            refused += status == TR_FAILED;
            *byte = original;
            tr_arena_release(&f->task.scratch, mark);
        }
        tr_arena_clear(&f->task.scratch);
    }
    assert_true(accepted > 1000 && refused > 1000);
}

static void zones_go_by_name(void **state)
{
    fixture *f = *state;
    tr_zone tokyo;
    assert_true(tr_zone_find_named("Asia/Tokyo", 10, &tokyo));
    int64_t datetime = tr_datetime_make(86400, tokyo);
    sample block;
    encode_one(f, tr_vec_constant(&f->pool, TR_DATETIME, &datetime), TR_BLOCK_PLAIN, &block);

    const char seoul[] = {'S', 'e', 'o', 'u', 'l'};
    char *city = memcpy(block.bytes + block.length - sizeof seoul, seoul, sizeof seoul);
    correct_checksum(&block);
    tr_batch *batch;
    const tr_vec *column;
    assert_ok(f, open_sample(f, &block, &batch));
    assert_ok(f, tr_batch_column(&f->task, batch, 0, &column));
    assert_string_equal(tr_zone_name(tr_datetime_zone(column->longs[0])), "Asia/Seoul");

    city[0] = 'X';
    correct_checksum(&block);
    assert_fails(f, decode_and_print(f, &block), "'Asia/Xeoul' is unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(random_schemas_come_back),
        FIXTURE_TEST(values_take_few_bits),
        FIXTURE_TEST(codecs_shrink_what_they_can),
        FIXTURE_TEST(any_changed_or_missing_byte_is_an_error),
        FIXTURE_TEST(foreign_blocks_are_refused),
        FIXTURE_TEST(damage_behind_a_valid_checksum_is_safe),
        FIXTURE_TEST(zones_go_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
