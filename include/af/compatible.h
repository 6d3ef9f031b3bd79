/** @file Older names of C++ functions. */
#pragma once

#include <af/defines.h>

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/compatible.hpp>
}
#endif
