/* Every instruction set that this machine has must find what a plain loop finds. */
#include "fixture.h"

#include "base/hash.h"
#include "format/text_index.h"

enum { MOST_BYTES = 700, PLACES = MOST_BYTES + TR_TEXT_INDEX_SLACK };

static void check_index(tr_simd_level level, const char *text, size_t length)
{
    uint32_t separators[PLACES];
    uint32_t line_starts[PLACES];
    tr_text_index index = {.separators = separators, .line_starts = line_starts};
    tr_text_index_build(level, text, length, ',', &index);

    uint32_t separator_count = 0;
    uint32_t line_count = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ',' || text[i] == '\n')
            assert_int_equal(separators[++separator_count], i);
        if (text[i] == '\n')
            assert_int_equal(line_starts[++line_count], separator_count);
    }
    assert_int_equal(index.line_count, line_count);
    assert_int_equal(index.has_carriage_return, memchr(text, '\r', length) != NULL);
    assert_int_equal(index.is_ascii, memchr(text, '\xe9', length) == NULL);
}

static void finds_every_separator(void **state)
{
    (void)state;
    static const char *const alphabets[] = {",", "\n", ",\n", "abcdefgh,\n",
                                            "abcdefghijklmnop\r\xe9,"};
    char text[MOST_BYTES + TR_PADDING_BYTES];
    uint64_t seed = 1;
    for (size_t length = 0; length <= MOST_BYTES; length++) {
        const char *alphabet = alphabets[length % TR_LENGTH(alphabets)];
        for (size_t i = 0; i < sizeof text; i++) {
            seed = tr_hash_mix(seed, i + 1);
            text[i] = alphabet[seed % strlen(alphabet)];
        }
        for (int level = TR_SIMD_BASELINE; level <= (int)tr_simd_best_level(); level++)
            check_index((tr_simd_level)level, text, length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_every_separator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
