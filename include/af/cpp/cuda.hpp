/** @file The afcu_ functions, with exceptions. */
#pragma once

#include <af/exception.h>

namespace afcu {

inline cudaStream_t getStream(int id) { return af::detail::ask(afcu_get_stream, id); }
inline int getNativeId(int id) { return af::detail::ask(afcu_get_native_id, id); }
inline void setNativeId(int nativeId) { af::detail::check(afcu_set_native_id(nativeId)); }

} // namespace afcu
