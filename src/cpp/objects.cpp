// Random engines, features, events and timers.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "cpp/support.hpp"

namespace af {
using namespace detail;

randomEngine::randomEngine(randomEngineType typeIn, unsigned long long seedIn)
    : engine(ask(af_create_random_engine, typeIn, seedIn)) {}
randomEngine::randomEngine(const randomEngine &other) : engine(ask(af_retain_random_engine, other.engine)) {}
randomEngine::randomEngine(af_random_engine handle) : engine(handle) {}

randomEngine::~randomEngine() {
    if (engine) af_release_random_engine(engine);
}

randomEngine &randomEngine::operator=(const randomEngine &other) {
    randomEngine copy(other);
    std::swap(engine, copy.engine);
    return *this;
}

void randomEngine::setType(randomEngineType type) { check(af_random_engine_set_type(&engine, type)); }
randomEngineType randomEngine::getType() { return ask(af_random_engine_get_type, engine); }
void randomEngine::setSeed(unsigned long long seed) { check(af_random_engine_set_seed(&engine, seed)); }
unsigned long long randomEngine::getSeed() const { return ask(af_random_engine_get_seed, engine); }
af_random_engine randomEngine::get() const { return engine; }
randomEngine getDefaultRandomEngine() {
    return ask(af_retain_random_engine, ask(af_get_default_random_engine));
}

features::features() : features(size_t(0)) {}
features::features(size_t n) : feat(ask(af_create_features, n)) {}
features::features(af_features f) : feat(f) {}
features::features(const features &other) : feat(ask(af_retain_features, other.feat)) {}
features::features(features &&other) noexcept : feat(std::exchange(other.feat, nullptr)) {}

features::~features() {
    if (feat) af_release_features(feat);
}

features &features::operator=(const features &other) {
    if (this != &other) *this = features(other);
    return *this;
}

features &features::operator=(features &&other) noexcept {
    std::swap(feat, other.feat);
    return *this;
}

size_t features::getNumFeatures() const { return ask(af_get_features_num, feat); }
array features::getX() const { return make(af_retain_array, ask(af_get_features_xpos, feat)); }
array features::getY() const { return make(af_retain_array, ask(af_get_features_ypos, feat)); }
array features::getScore() const { return make(af_retain_array, ask(af_get_features_score, feat)); }
array features::getOrientation() const {
    return make(af_retain_array, ask(af_get_features_orientation, feat));
}
array features::getSize() const { return make(af_retain_array, ask(af_get_features_size, feat)); }
af_features features::get() const { return feat; }

event::event() : e_(ask(af_create_event)) {}
event::event(af_event e) : e_(e) {}
event::event(event &&other) noexcept : e_(std::exchange(other.e_, nullptr)) {}

event::~event() {
    if (e_) af_delete_event(e_);
}

event &event::operator=(event &&other) noexcept {
    std::swap(e_, other.e_);
    return *this;
}

af_event event::get() const { return e_; }
void event::mark() { check(af_mark_event(e_)); }
void event::enqueue() { check(af_enqueue_wait_event(e_)); }
void event::block() const { check(af_block_event(e_)); }

static timer now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return {{time.tv_sec, time.tv_nsec / 1000}};
}

static thread_local timer started = now();

timer timer::start() { return started = now(); }
double timer::stop() { return stop(started); }

double timer::stop(timer start) {
    const timeval time = now().val;
    return (time.tv_sec - start.val.tv_sec) + 1e-6 * (time.tv_usec - start.val.tv_usec);
}

static double secondsPerCall(void (*fn)(), long calls) {
    sync();
    const timer start = now();
    for (long i = 0; i < calls; i++) fn();
    sync();
    return timer::stop(start) / calls;
}

double timeit(void (*fn)()) {
    // ArrayFire's numbers, so that timings compare. The trials compile the kernels and size the samples.
    const int trials = 2, samples = 10;
    const double fewestCalls = 3, sampleSeconds = 0.05;
    // A trial may be too short for the clock, so none is believed to be faster than this.
    const double shortestCall = 1e-8;

    long calls = fewestCalls;
    for (int i = 0; i < trials; i++)
        calls = std::max(fewestCalls, sampleSeconds / std::max(secondsPerCall(fn, calls), shortestCall));
    double seconds[samples];
    for (double &sample : seconds) sample = secondsPerCall(fn, calls);
    std::nth_element(seconds, seconds + samples / 2, seconds + samples);
    return seconds[samples / 2];
}

} // namespace af
