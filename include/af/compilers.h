/** @file ArrayFire's tests for features of C++11, all of which the C++ layer requires. */
#pragma once

#include <af/defines.h>

#ifdef AFX_CPP_LAYER
#define AF_COMPILER_CXX_RVALUE_REFERENCES 1
#define AF_COMPILER_CXX_NOEXCEPT 1
#define AF_COMPILER_CXX_VARIADIC_TEMPLATES 1
#define AF_COMPILER_CXX_ALIGNAS 1
#define AF_COMPILER_CXX_STATIC_ASSERT 1
#define AF_COMPILER_CXX_GENERALIZED_INITIALIZERS 1
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR (__cplusplus >= 201402L)
#define AF_NOEXCEPT noexcept
#endif
