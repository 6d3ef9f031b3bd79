/** @file The points that a detector finds. */
#pragma once

#include <af/defines.h>

namespace af {

/** Five columns, with a row for each point. */
class AFAPI features {
    af_features feat;

  public:
    features();
    features(size_t n);
    /** Takes over the handle. */
    features(af_features f);
    features(const features &other);
    features(features &&other) noexcept;
    ~features();
    features &operator=(const features &other);
    features &operator=(features &&other) noexcept;

    size_t getNumFeatures() const;
    array getX() const;
    array getY() const;
    array getScore() const;
    array getOrientation() const;
    array getSize() const;
    /** Lends the handle. */
    af_features get() const;
};

} // namespace af
