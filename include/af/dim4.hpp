/** @file An array's shape. */
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef AFX_CPP_LAYER
#include <istream>
#include <ostream>
#include <vector> // ArrayFire's programs count on getting it here

namespace af {

/** Four lengths. Arithmetic is by element. */
class AFAPI dim4 {
  public:
    dim_t dims[AF_MAX_DIMS];

    /** All four are 0. */
    dim4();
    dim4(dim_t first, dim_t second = 1, dim_t third = 1, dim_t fourth = 1);
    /** The lengths after the first `ndims` are 1. */
    dim4(unsigned ndims, const dim_t *lengths);
    dim4(const dim4 &other);
    dim4(dim4 &&other) noexcept = default;
    dim4 &operator=(dim4 other) noexcept;

    dim_t elements();
    dim_t elements() const;
    /** 0 if there are no elements. Otherwise it counts up to the last length that is not 1, and is at
     * least 1. */
    dim_t ndims();
    dim_t ndims() const;

    bool operator==(const dim4 &other) const;
    bool operator!=(const dim4 &other) const;
    dim4 &operator+=(const dim4 &other);
    dim4 &operator-=(const dim4 &other);
    dim4 &operator*=(const dim4 &other);

    /** `dim` is not checked. */
    dim_t &operator[](unsigned dim);
    const dim_t &operator[](unsigned dim) const;
    dim_t *get() { return dims; }
    const dim_t *get() const { return dims; }
};

AFAPI dim4 operator+(const dim4 &first, const dim4 &second);
AFAPI dim4 operator-(const dim4 &first, const dim4 &second);
AFAPI dim4 operator*(const dim4 &first, const dim4 &second);

inline std::ostream &operator<<(std::ostream &out, const dim4 &shape) {
    return out << shape[0] << ' ' << shape[1] << ' ' << shape[2] << ' ' << shape[3];
}

inline std::istream &operator>>(std::istream &in, dim4 &shape) {
    return in >> shape[0] >> shape[1] >> shape[2] >> shape[3];
}

/** Whether it is af_span. */
AFAPI bool isSpan(const af_seq &seq);

/** How many numbers lie between its bounds, taken as they stand. */
AFAPI size_t seqElements(const af_seq &seq);

/** How many positions it selects in a dimension of length `parentDim`. */
AFAPI dim_t calcDim(const af_seq &seq, const dim_t &parentDim);

} // namespace af
#endif
