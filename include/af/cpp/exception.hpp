/** @file Errors as exceptions. */
#pragma once

#include <exception>
#include <ostream>

#include <af/defines.h>

namespace af {

/** What every function throws when it fails. */
class AFAPI exception : public std::exception {
    char m_msg[1024];
    af_err m_err;

  public:
    exception();
    exception(const char *msg);
    exception(const char *file, unsigned line, af_err err);
    exception(const char *msg, const char *file, unsigned line, af_err err);
    exception(const char *msg, const char *func, const char *file, unsigned line, af_err err);

    af_err err() const { return m_err; }
    const char *what() const noexcept override { return m_msg; }
    friend std::ostream &operator<<(std::ostream &out, const exception &e) { return out << e.what(); }
};

namespace detail {
/** Throws, unless the code from a C function is AF_SUCCESS. The message is this thread's last. */
AFAPI void check(af_err err, const char *func = __builtin_FUNCTION(), const char *file = __builtin_FILE(),
                 unsigned line = __builtin_LINE());

/** Calls a C function whose first parameter is its output, and returns that. */
template <typename T, typename... Parameters, typename... Arguments>
T ask(af_err (*function)(T *, Parameters...), Arguments... arguments) {
    T answer = T();
    check(function(&answer, arguments...));
    return answer;
}
} // namespace detail
} // namespace af
