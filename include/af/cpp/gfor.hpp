/** @file Loops whose rounds all run at once, as a batch along dimension 3. */
#pragma once

#include <af/seq.h>

namespace af {

/** Whether this thread is in batch mode, where every element-wise function broadcasts. */
AFAPI bool gforGet();
AFAPI void gforSet(bool val);
/** Switches the mode, and returns the new one. */
AFAPI bool gforToggle();

typedef array (*batchFunc_t)(const array &lhs, const array &rhs);

/** Calls func(lhs, rhs) in batch mode. */
AFAPI array batchFunc(const array &lhs, const array &rhs, batchFunc_t func);

namespace detail {
/** Holds batch mode on while it lives. It throws if the mode is on already, as there is one batch dimension.
 */
class AFAPI Batch {
  public:
    bool pending = true; /**< Whether the loop's body has yet to run. */
    Batch();
    Batch(const Batch &) = delete;
    Batch &operator=(const Batch &) = delete;
    ~Batch();
    bool once() {
        const bool first = pending;
        pending = false;
        return first;
    }
};
} // namespace detail
} // namespace af

/** gfor (seq i, n) or gfor (seq i, first, last[, step]) runs its body once, with `i` standing for every
 * round. */
#define gfor(var, ...)                                                                                       \
    for (af::detail::Batch afx_batch; afx_batch.pending;)                                                    \
        for (var = af::seq(af::seq(__VA_ARGS__), true); afx_batch.once();)
