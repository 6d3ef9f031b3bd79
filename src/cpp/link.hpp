// A reference to an array object that cannot dangle.
//
// A proxy must write to its array and see that array's later values, so it cannot just hold a copy. The
// array's layout is fixed, and has no room for a list of its proxies. So links are listed apart, by the
// array's address.
#pragma once

#include "cpp/support.hpp"

namespace af {
namespace detail {

class Link {
  public:
    explicit Link(const array &target);
    Link(const Link &) = delete;
    Link &operator=(const Link &) = delete;
    ~Link();

    array &get() const { return *target; }

    // For the array's destructor: each link to it turns to a copy of its own.
    static void detachFrom(const array &ending) noexcept;

  private:
    struct List;
    static List &listFor(const array *address);

    array *target;
    array copy{static_cast<af_array>(nullptr)};
    List &list;
    Link *next = nullptr;
};

} // namespace detail
} // namespace af
