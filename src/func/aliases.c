/* Pig has a class for each signature, and scripts may call those by name. Piggybank also keeps the
 * classes that later became built-ins. */
#include "func/registry.h"

#define MATH(name) TR_EVALUATION "math." name
#define STRING(name) TR_EVALUATION "string." name

/* Tables of names read best one to a line. */
// clang-format off
#define SAME(name, target) {name, target, TR_EVERY_KIND}
#define REALS(package, suffix, target)          \
    {package "Float" suffix, target, TR_FLOAT}, \
    {package "Double" suffix, target, TR_DOUBLE}
#define NUMBERS(package, suffix, target)      \
    {package "Int" suffix, target, TR_INT},   \
    {package "Long" suffix, target, TR_LONG}, \
    REALS(package, suffix, target)
#define ALL_NUMBERS(suffix, target)               \
    NUMBERS("", suffix, target),                  \
    {"BigInteger" suffix, target, TR_BIGINTEGER}, \
    {"BigDecimal" suffix, target, TR_BIGDECIMAL}

const tr_function_alias tr_function_aliases[] = {
    ALL_NUMBERS("Sum", "SUM"),
    ALL_NUMBERS("Avg", "AVG"),
    ALL_NUMBERS("Min", "MIN"),
    ALL_NUMBERS("Max", "MAX"),
    ALL_NUMBERS("Abs", "ABS"),
    REALS("", "Round", "ROUND"),
    REALS("", "RoundTo", "ROUND_TO"),
    {"StringMin", "MIN", TR_CHARARRAY},
    {"StringMax", "MAX", TR_CHARARRAY},
    {"DateTimeMin", "MIN", TR_DATETIME},
    {"DateTimeMax", "MAX", TR_DATETIME},
    {"BagSize", "SIZE", TR_BAG},
    {"MapSize", "SIZE", TR_MAP},
    {"TupleSize", "SIZE", TR_TUPLE},
    {"StringSize", "SIZE", TR_CHARARRAY},
    {"StringConcat", "CONCAT", TR_CHARARRAY},
    {"ToDateISO", "ToDate", TR_CHARARRAY},
    {"ToDate2ARGS", "ToDate", TR_CHARARRAY},
    {"ToDate3ARGS", "ToDate", TR_CHARARRAY},

    NUMBERS(MATH(""), "Abs", "ABS"),
    NUMBERS(MATH(""), "Min", MATH("MIN")),
    NUMBERS(MATH(""), "Max", MATH("MAX")),
    REALS(MATH(""), "Round", "ROUND"),
    REALS(MATH(""), "CopySign", MATH("copySign")),
    REALS(MATH(""), "GetExponent", MATH("getExponent")),
    REALS(MATH(""), "NextAfter", MATH("nextAfter")),
    REALS(MATH(""), "Nextup", MATH("NEXTUP")),
    REALS(MATH(""), "Signum", MATH("SIGNUM")),
    REALS(MATH(""), "Ulp", MATH("ULP")),
    SAME(MATH("ABS"), "ABS"),
    SAME(MATH("ACOS"), "ACOS"),
    SAME(MATH("ASIN"), "ASIN"),
    SAME(MATH("ATAN"), "ATAN"),
    SAME(MATH("CBRT"), "CBRT"),
    SAME(MATH("CEIL"), "CEIL"),
    SAME(MATH("COS"), "COS"),
    SAME(MATH("COSH"), "COSH"),
    SAME(MATH("EXP"), "EXP"),
    SAME(MATH("FLOOR"), "FLOOR"),
    SAME(MATH("LOG"), "LOG"),
    SAME(MATH("LOG10"), "LOG10"),
    SAME(MATH("RANDOM"), "RANDOM"),
    SAME(MATH("ROUND"), "ROUND"),
    SAME(MATH("SIN"), "SIN"),
    SAME(MATH("SINH"), "SINH"),
    SAME(MATH("SQRT"), "SQRT"),
    SAME(MATH("TAN"), "TAN"),
    SAME(MATH("TANH"), "TANH"),

    SAME(STRING("HashFNV1"), STRING("HashFNV")),
    SAME(STRING("HashFNV2"), STRING("HashFNV")),
    SAME(STRING("INDEXOF"), "INDEXOF"),
    SAME(STRING("LASTINDEXOF"), "LAST_INDEX_OF"),
    SAME(STRING("LOWER"), "LOWER"),
    SAME(STRING("LcFirst"), "LCFIRST"),
    SAME(STRING("REPLACE"), "REPLACE"),
    SAME(STRING("RegexExtract"), "REGEX_EXTRACT"),
    SAME(STRING("RegexExtractAll"), "REGEX_EXTRACT_ALL"),
    SAME(STRING("SUBSTRING"), "SUBSTRING"),
    SAME(STRING("Split"), "STRSPLIT"),
    SAME(STRING("Trim"), "TRIM"),
    SAME(STRING("UPPER"), "UPPER"),
    SAME(STRING("UcFirst"), "UCFIRST"),

    SAME(TR_EVALUATION "stats.COR", "COR"),
    SAME(TR_EVALUATION "stats.COV", "COV"),
    SAME(TR_EVALUATION "util.ToBag", "TOBAG"),
    SAME(TR_EVALUATION "util.ToTuple", "TOTUPLE"),
    SAME(TR_EVALUATION "util.Top", "TOP"),
    {0},
};
// clang-format on
