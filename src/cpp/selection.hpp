// The keys of one indexing step, and how they read and write an array.
#pragma once

#include "cpp/support.hpp"

namespace af {
namespace detail {

class Selection {
  public:
    // One key runs along a vector, and through any other array as if it were flat.
    explicit Selection(const index &only);
    Selection(const index &k0, const index &k1, const index &k2 = span, const index &k3 = span);

    array read(const array &from) const;
    // `to` keeps its type. If these throw, it also keeps its values.
    void write(array &to, const array &value) const;
    void fill(array &to, const Scalar &value) const;

    // Whether the only key is a b8 array with as many elements as `of`. Such a write needs no positions.
    bool isMaskOf(const array &of) const;
    // For such a mask: `values` has the shape of `to`, and is taken where the mask is true.
    void writeMasked(array &to, const array &values) const;

  private:
    struct Placed;
    Placed place(const dim4 &shape) const;

    index keys[AF_MAX_DIMS];
    bool single;
};

} // namespace detail
} // namespace af
