// The scenarios of program/scenario.h where only the library's inside can make things fail: allocations on
// the host, and the fake device's compiler. That device computes nothing, but checks the order of its
// streams' work. The linker sends the library's calls of malloc and the like to the __wrap_ names here.
#include <atomic>
#include <cerrno>

#include "program/scenario.h"
#include "program/seeds.h"

extern "C" {
#include "threads/fake_device.h"
}

namespace {

// Lets some requests through and refuses the next; then it refuses all that follow, or none.
class Countdown {
  public:
    bool refuses() {
        if (left < 0) return false;
        long now = left--;
        if (now == 0 && for_good) left = 0;
        return now == 0;
    }

    Failure failure(const char *what, unsigned most) {
        auto start = [=](unsigned random) {
            for_good = random % 2;
            left = random / 2 % most;
            return what + (" " + std::to_string(left + 1)) + (for_good ? " and all after it fail" : " fails");
        };
        return {start, [this] { left = -1; }};
    }

  private:
    std::atomic<long> left = -1;
    std::atomic<bool> for_good = false;
};

Countdown allocations, compiles;

void *refusal() {
    errno = ENOMEM;
    return nullptr;
}

// So that kernels are compiled again and again.
__attribute__((constructor)) void configure() {
    setenv("AF_JIT_MAX_KERNELS", "8", 1);
    setenv("AF_JIT_MAX_CACHE_MB", "0", 1);
}

void run_scenarios(af_backend backend, Setting setting) {
    ASSERT_OK(af_set_backend(backend));
    size_t buffers = locked_buffers();
    setting.failing_percent = 25;
    setting.longest = 40;
    Tally tally;
    unsigned done = for_seeds(thorough() ? 100 : 20, [&](unsigned seed, bool print) {
        return scenario_agrees(seed, setting, print, tally);
    });
    std::cout << done << " scenarios; " << tally << '\n';
    EXPECT_TRUE(done < 20 || tally.refusals > 0);
    EXPECT_EQ(locked_buffers(), buffers);
}

TEST(Scenarios, SurviveFailuresOnTheHost) {
    Setting setting;
    setting.failures = {allocations.failure("host allocation", 60)};
    run_scenarios(AF_BACKEND_CPU, setting);
}

TEST(Scenarios, SurviveFailuresOnTheFakeDevice) {
    fake.compiler = [] { return !compiles.refuses(); };
    Setting setting;
    setting.computes = false;
    setting.failures = {memory_limit(), allocations.failure("host allocation", 120),
                        compiles.failure("compile", 4)};
    run_scenarios(AF_BACKEND_OPENCL, setting);
}

} // namespace

extern "C" {
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *block, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) { return allocations.refuses() ? refusal() : __real_malloc(bytes); }
void *__wrap_calloc(size_t count, size_t bytes) {
    return allocations.refuses() ? refusal() : __real_calloc(count, bytes);
}
void *__wrap_realloc(void *block, size_t bytes) {
    return allocations.refuses() ? refusal() : __real_realloc(block, bytes);
}
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return allocations.refuses() ? refusal() : __real_aligned_alloc(alignment, bytes);
}
}
