// The program with which ArrayFire's users reported a crash at exit, and arrays that last into the exit.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <arrayfire.h>

namespace {

af::array global = af::range(100);
thread_local af::array perThread = af::range(10);

void require(bool right, const char *what) {
    if (right) return;
    std::fprintf(stderr, "%s is wrong\n", what);
    std::_Exit(EXIT_FAILURE);
}

void usePerThread() {
    perThread(0) = 5;
    require(af::sum<int>(perThread) == 50, "the thread's array");
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): an exception fails the test
    require(af::sum<int>(global) == 4950, "the global array");
    static const auto part = global(af::seq(10));
    require(af::sum<int>(part) == 45, "the static proxy");
    std::thread(usePerThread).join();
    usePerThread();

    static std::vector<af::array> onEachBackend;
    const int available = af::getAvailableBackends();
    for (const af::Backend backend : {AF_BACKEND_CPU, AF_BACKEND_OPENCL, AF_BACKEND_CUDA}) {
        if (!(available & backend)) continue;
        af::setBackend(backend);
        af::info();
        onEachBackend.push_back(af::range(4) + 1);
        require(af::sum<int>(onEachBackend.back()) == 10, "a backend's array");
    }
    require(!onEachBackend.empty(), "the list of backends");
}
