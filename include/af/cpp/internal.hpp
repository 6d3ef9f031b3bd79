/** @file An array's layout in memory. */
#pragma once

#include <af/array.h>

namespace af {

/** As af_create_strided_array(). */
AFAPI array createStridedArray(const void *data, dim_t offset, dim4 dims, dim4 strides, dtype ty,
                               source location);

/** The distance between neighbours along each dimension, in elements. */
AFAPI dim4 getStrides(const array &in);

/** As af_get_offset(). */
AFAPI dim_t getOffset(const array &in);

/** As af_get_raw_ptr(). */
AFAPI void *getRawPtr(const array &in);

/** As af_is_linear(). */
AFAPI bool isLinear(const array &in);

/** As af_is_owner(). */
AFAPI bool isOwner(const array &in);

} // namespace af
