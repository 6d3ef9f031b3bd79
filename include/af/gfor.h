/** @file Batched loops, for C++. */
#pragma once

#include <af/defines.h>

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/gfor.hpp>
}
#endif
