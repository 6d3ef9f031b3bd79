// A recorded function whose body is a C++ one.
#pragma once

#include <atomic>

#include "support/harness.h"

class Recorded {
  public:
    Recorded(size_t inputs, size_t outputs, Operation operation) : body(std::move(operation)) {
        auto run = [](af_array *out, const af_array *in, void *self) {
            static_cast<Recorded *>(self)->runs++;
            return static_cast<Recorded *>(self)->body(out, in);
        };
        EXPECT_OK(afx_create_function(&handle, run, this, inputs, outputs));
    }
    Recorded(const Recorded &) = delete;
    Recorded &operator=(const Recorded &) = delete;
    ~Recorded() { EXPECT_OK(afx_release_function(handle)); }
    operator afx_function() const { return handle; }

    std::atomic<int> runs{0}; // of the body

  private:
    Operation body;
    afx_function handle = nullptr;
};
