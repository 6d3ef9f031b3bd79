#include "cpp/link.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>

namespace af {
namespace detail {

// It needs no constructor or destructor to run, so static arrays can use it at any time.
struct Link::List {
    std::mutex mutex;
    std::atomic<Link *> first{nullptr}; // read without the mutex, to see that there is nothing to do
};

Link::List &Link::listFor(const array *address) {
    // Enough that threads seldom meet, and a prime, as their stacks lie a power of two apart.
    static List lists[251];
    return lists[reinterpret_cast<std::uintptr_t>(address) / sizeof(array) % (sizeof lists / sizeof *lists)];
}

Link::Link(const array &target) : target(const_cast<array *>(&target)), list(listFor(&target)) {
    const std::lock_guard<std::mutex> lock(list.mutex);
    next = list.first.exchange(this, std::memory_order_relaxed);
}

Link::~Link() {
    const std::lock_guard<std::mutex> lock(list.mutex);
    Link *before = list.first.load(std::memory_order_relaxed);
    if (before == this) {
        list.first.store(next, std::memory_order_relaxed);
    } else {
        while (before->next != this) before = before->next;
        before->next = next;
    }
}

void Link::detachFrom(const array &ending) noexcept {
    List &list = listFor(&ending);
    if (!list.first.load(std::memory_order_relaxed)) return;
    const std::lock_guard<std::mutex> lock(list.mutex);
    for (Link *link = list.first.load(std::memory_order_relaxed); link; link = link->next) {
        if (link->target != &ending) continue;
        // If this fails the copy stays null, and using it throws.
        af_array handle = nullptr;
        if (ending.get()) af_retain_array(&handle, ending.get());
        link->copy.set(handle);
        link->target = &link->copy;
    }
}

} // namespace detail
} // namespace af
