/** @file Pi, NaN and Inf, for C++. */
#pragma once

#include <af/defines.h>

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/constants.hpp>
}
#endif
