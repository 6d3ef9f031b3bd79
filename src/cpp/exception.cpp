// Turns the C API's errors into exceptions.
#include <cstdio>
#include <memory>

#include "cpp/support.hpp"

namespace af {

exception::exception() : exception("unknown exception") {}

exception::exception(const char *msg) : m_err(AF_ERR_UNKNOWN) {
    std::snprintf(m_msg, sizeof m_msg, "%s", msg ? msg : "");
}

exception::exception(const char *file, unsigned line, af_err err) : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "ArrayFire Exception (%s:%d):\nIn %s:%u", af_err_to_string(err), err,
                  file, line);
}

exception::exception(const char *msg, const char *file, unsigned line, af_err err) : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "ArrayFire Exception (%s:%d):\n%s\nIn %s:%u", af_err_to_string(err),
                  err, msg ? msg : "", file, line);
}

exception::exception(const char *msg, const char *func, const char *file, unsigned line, af_err err)
    : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "ArrayFire Exception (%s:%d):\n%s\nIn function %s\nIn file %s:%u",
                  af_err_to_string(err), err, msg ? msg : "", func, file, line);
}

void detail::fail(af_err err, const std::string &message, const char *func, const char *file, unsigned line) {
    throw exception(message.c_str(), func, file, line, err);
}

void detail::check(af_err err, const char *func, const char *file, unsigned line) {
    if (err == AF_SUCCESS) return;
    char *text = nullptr;
    af_get_last_error(&text, nullptr);
    const std::unique_ptr<void, af_err (*)(void *)> owner(text, af_free_host);
    throw exception(text, func, file, line, err);
}

} // namespace af
