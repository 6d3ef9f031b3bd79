// Ways for a process to end while the library is in use. Each run takes one, and must end with status 0.
// scripts/stress repeats them. AF_DEFAULT_BACKEND chooses the backend.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <string>
#include <thread>

#include <arrayfire.h>

#include "threads/work.h"

namespace {

constexpr int skipped = 77;

// None of these has a destructor, since workers use them until the process is gone.
std::atomic<unsigned> started, finished;
std::atomic<bool> stopping, may_fail;
std::thread *workers[8];

// An error stands for a binding's uncaught exception, which would spoil a clean exit.
void require(af_err error, af_err wanted = AF_SUCCESS) {
    if (error == wanted) return;
    std::fprintf(stderr, "got error %d, expected %d\n", error, wanted);
    _exit(error == AF_ERR_LOAD_LIB ? skipped : EXIT_FAILURE);
}

void sleep_for(unsigned milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}
void linger() { sleep_for(std::random_device()() % 150); }

void wait_for_work() {
    while (!finished) sleep_for(5);
}

// NVRTC needs this file only once it compiles.
bool nvrtc_has_started() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        if (line.find("libnvrtc-builtins") != std::string::npos) return true;
    return false;
}

void wait_for_compiler() {
    while (!finished && !(work_needs_nvrtc() ? nvrtc_has_started() : started > 0)) sleep_for(5);
}

void keep_working(work_kind kind) {
    while (!stopping) {
        af_err error = work(kind, started++);
        if (error == AF_ERR_RUNTIME && may_fail) return;
        require(error);
        finished++;
    }
}

void start_workers(work_kind kind) {
    // PoCL compiles one kernel at a time, and slowly, so more workers would only queue.
    size_t crew = work_needs_gpu() && !work_needs_nvrtc() ? 2 : std::size(workers);
    for (size_t i = 0; i < crew; i++) workers[i] = new std::thread(keep_working, kind);
}

void join_workers() {
    stopping = true;
    for (std::thread *worker : workers)
        if (worker) worker->join();
}

// The main thread has not called in, and the first use of everything is on a worker.
template <work_kind kind> void leave_workers() {
    start_workers(kind);
    wait_for_work();
    linger();
}

void joined() {
    leave_workers<COMPILE>();
    join_workers();
}

void first_call() {
    start_workers(COMPILE);
    linger();
}

void first_compile() {
    start_workers(COMPILE);
    wait_for_compiler();
    linger();
}

// The libraries' exit handlers come after the compiler's, and maybe while the process is already exiting.
void first_library() {
    require(work(COMPILE, started++));
    for (work_kind kind : {PLAN_FFT, MULTIPLY}) std::thread(keep_working, kind).detach();
    linger();
}

void exit_elsewhere(void (*before)()) {
    std::thread([before] {
        before();
        linger();
        std::exit(EXIT_SUCCESS);
    }).detach();
    start_workers(COMPILE);
    keep_working(COMPILE);
}

void worker_exits() {
    exit_elsewhere([] { require(work(COMPILE, started++)); });
}

void worker_exits_early() {
    exit_elsewhere([] {
        // Any call makes a thread known to the library.
        af_release_array(nullptr);
        wait_for_compiler();
    });
}

void stranger_exits() { exit_elsewhere(wait_for_work); }

void first_user_has_ended() {
    std::thread([] { require(work(COMPILE, started++)); }).join();
    leave_workers<COMPILE>();
}

// Uses and releases an array as it goes.
struct Owner {
    void *held = nullptr;
    bool late = false; // it goes after the GPU libraries have
    ~Owner() {
        af_err wanted = late && work_needs_gpu() ? AF_ERR_RUNTIME : AF_SUCCESS;
        require(work_use(held), wanted);
        require(work(COMPILE, started++), wanted);
        require(work_release(held));
    }
};

// Sets up an exit handler, a static destructor and thread-local destructors, before or after the first call.
template <bool before> void owners() {
    if (!before) require(work(COMPILE, started++));
    static Owner *handled = new Owner;
    std::atexit([] { delete handled; });
    static Owner fixed;
    thread_local Owner local;
    require(work(COMPILE, started++));
    for (Owner *owner : {handled, &fixed, &local}) owner->held = work_hold();
    handled->late = fixed.late = before;
    std::thread([] {
        if (!before) require(work(COMPILE, 0));
        thread_local Owner passing;
        passing.held = work_hold();
    }).join();
    // Exit handlers that compute for long would outlast the time for which the others are parked.
    may_fail = true;
    leave_workers<COMPILE>();
}

void handler_joins() {
    leave_workers<COMPILE>();
    std::atexit(join_workers);
}

// The workers hear that the GPU has gone, or this would wait for ever.
void late_handler_joins() {
    std::atexit(join_workers);
    may_fail = true;
    leave_workers<COMPILE>();
}

void backends() {
    for (af_backend backend : {AF_BACKEND_CPU, AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU}) {
        af_err error = af_set_backend(backend);
        if (error != AF_ERR_LOAD_LIB || backend == AF_BACKEND_CPU) require(error ? error : af_info());
    }
}

const struct {
    const char *name;
    void (*run)();
} cases[] = {
    {"joined", joined},
    {"compiling", leave_workers<COMPILE>},
    {"launching", leave_workers<LAUNCH>},
    {"planning", leave_workers<PLAN_FFT>},
    {"multiplying", leave_workers<MULTIPLY>},
    {"factoring", leave_workers<FACTOR>},
    {"convolving", leave_workers<CONVOLVE>},
    {"first-call", first_call},
    {"first-compile", first_compile},
    {"first-library", first_library},
    {"worker-exits", worker_exits},
    {"worker-exits-early", worker_exits_early},
    {"stranger-exits", stranger_exits},
    {"first-user-has-ended", first_user_has_ended},
    {"owners-before", owners<true>},
    {"owners-after", owners<false>},
    {"handler-joins", handler_joins},
    {"late-handler-joins", late_handler_joins},
    {"backends", backends},
};

} // namespace

int main(int argc, char **argv) {
    for (const auto &item : cases)
        if (argc == 2 && !std::strcmp(argv[1], item.name)) {
            item.run();
            return EXIT_SUCCESS;
        }
    std::fprintf(stderr, "usage: %s CASE, where CASE is one of:\n", argv[0]);
    for (const auto &item : cases) std::fprintf(stderr, "  %s\n", item.name);
    return 2;
}
