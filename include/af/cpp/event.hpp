/** @file Events. */
#pragma once

#include <af/defines.h>

namespace af {

/** A point in a thread's stream of work. It can be moved, but not copied. */
class AFAPI event {
    af_event e_;

  public:
    event();
    /** Takes over the handle. */
    event(af_event e);
    event(event &&other) noexcept;
    ~event();
    event &operator=(event &&other) noexcept;

    /** Lends the handle. */
    af_event get() const;
    /** Sets it after the work that this thread has queued. */
    void mark();
    /** Makes this thread's later work wait for it. */
    void enqueue();
    /** Waits for it. */
    void block() const;
};

} // namespace af
