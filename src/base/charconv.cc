#include "base/charconv.h"

#include <charconv>

namespace
{

template <typename Real> size_t print(Real value, char *out)
{
    char *limit = out + TR_SCIENTIFIC_BYTES;
    const char *end = std::to_chars(out, limit, value, std::chars_format::scientific).ptr;
    if (out[1] != '.')
        end = std::to_chars(out, limit, value, std::chars_format::scientific, 1).ptr;
    return static_cast<size_t>(end - out);
}

template <typename Real> bool parse(const char *text, size_t length, double *out)
{
    Real value = 0;
    auto result = std::from_chars(text, text + length, value);
    *out = value;
    return result.ec == std::errc() && result.ptr == text + length;
}

} // namespace

size_t tr_charconv_print(double value, bool is_float, char *out)
{
    return is_float ? print(static_cast<float>(value), out) : print(value, out);
}

bool tr_charconv_parse(const char *text, size_t length, bool is_float, double *out)
{
    return is_float ? parse<float>(text, length, out) : parse<double>(text, length, out);
}
