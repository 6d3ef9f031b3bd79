// What the files of the C++ layer share. Like them, it uses only the public C API.
#pragma once

#include <string>

#include <af/extensions.h>
#include <arrayfire.h>

namespace af {
namespace detail {

// Throws for a fault that this layer finds itself.
[[noreturn]] void fail(af_err err, const std::string &message, const char *func = __builtin_FUNCTION(),
                       const char *file = __builtin_FILE(), unsigned line = __builtin_LINE());

// Calls a C function whose first parameter is a new array.
template <typename Function, typename... Arguments> array make(Function function, Arguments... arguments) {
    return array(ask(function, arguments...));
}

// `dim`, or for -1 the first dimension longer than 1, or else 0.
int chooseDim(const array &in, dim_t dim);

// A number as the argument of a named function, such as pow(), beside `other`.
array argumentFor(const array &other, double number);

typedef af_err (*Binary)(af_array *, af_array, af_array, bool);

// What `lhs op= rhs` gives.
array compound(Binary op, const array &lhs, const array &rhs);
array compound(Binary op, const array &lhs, const Scalar &rhs);

} // namespace detail
} // namespace af
