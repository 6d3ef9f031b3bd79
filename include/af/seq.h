/** @file Ranges of positions, for indexing. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Positions from begin to end inclusive. Negative ones count from the back: -1 is the last. */
typedef struct af_seq {
    double begin; /**< The first position. */
    double end;   /**< The last position. */
    double step;  /**< Negative to go backwards. */
} af_seq;

/** A whole dimension. */
static const af_seq af_span __attribute__((unused)) = {1, 1, 0};

/** Returns the sequence with these three fields. */
AFAPI af_seq af_make_seq(double begin, double end, double step);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/seq.hpp>
}
#endif
