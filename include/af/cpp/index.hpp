/** @file Keys, which select along one dimension. */
#pragma once

#include <af/seq.h>

namespace af {
namespace detail {
class Selection;
}

/** A position, a range, an array of positions or a b8 mask. It holds its own handle to an array. */
class AFAPI index {
    mutable af_index_t impl; // a mask is kept as it is until its positions are needed
    friend class detail::Selection;

  public:
    /** The whole dimension. */
    index();
    index(int idx);
    index(const seq &s0);
    index(const af_seq &s0);
    index(const array &idx0);
    index(const index &idx0);
    index(index &&idx0) noexcept;
    ~index();
    index &operator=(const index &idx0);
    index &operator=(index &&idx0) noexcept;

    bool isspan() const;
    /** Lends the key as the C API takes it. */
    const af_index_t &get() const;
};

/** As af_lookup(), by default along the first long dimension. */
AFAPI array lookup(const array &in, const array &idx, int dim = -1);

/** dst(idx0, idx1, idx2, idx3) = src. */
AFAPI void copy(array &dst, const array &src, const index &idx0, const index &idx1 = span,
                const index &idx2 = span, const index &idx3 = span);

} // namespace af
