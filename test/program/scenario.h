// Random scenarios: programs with state. Where program.h covers every function and type in graphs of values,
// these cover what a program does around them: assignments, locks, shared writes, loops, threads and
// failures.
//
// A scenario is a list of actions on a few held arrays, which are all read at the end. Each action has a seed
// of its own, so one that fails is shrunk by leaving actions out.
#pragma once

#include <random>

#include "program/mirror.h"

// A way to make calls fail. `start` takes a random number, and gives words for the trace.
struct Failure {
    std::function<std::string(unsigned)> start;
    std::function<void()> stop;
};
Failure memory_limit();

struct Setting {
    int actions = 24;
    int most_rounds = 60; // of a loop
    dim_t longest = 200;  // of an axis; most are far shorter
    bool computes = true; // false for a device whose kernels do nothing, and which has no libraries
    std::vector<Failure> failures = {memory_limit()};
    int failing_percent = 5; // of the actions
};

struct Tally {
    size_t calls = 0, refusals = 0, lost = 0; // lost: arrays that held an error after a refusal
};
std::ostream &operator<<(std::ostream &stream, const Tally &tally);

// Runs on the thread's backend. A failure shows the trace of the shortest scenario found that still fails.
testing::AssertionResult scenario_agrees(unsigned seed, const Setting &setting, bool print, Tally &tally);

// One thread's part in a scenario.
class Actor {
  public:
    Actor(unsigned seed, Setting setting);
    void act(unsigned seed);
    void check_all();

    Mirror mirror;
    Tally tally;

  private:
    // Every held element is less than this, so that products and their sums are exact in f32.
    static constexpr int modulus = 97;

    // choices.cpp. `form` chooses what a schedule depends on, and `detail` offsets and constants.
    dim_t below(dim_t limit) { return dim_t(form() % limit); }
    bool chance(int percent) { return below(100) < percent; }
    void reseed(unsigned seed);
    af_dtype some_type() { return types[below(dim_t(types.size()))]; }
    Dims some_dims();
    int some_axis(const Var &x);
    Tensor some_data(af_dtype type, Dims dims);
    Var source(af_dtype type, Dims dims);
    Var some_held();
    void hold(const Var &x);
    Key spaced_key(dim_t whole, dim_t length, dim_t step);
    Key some_key(dim_t whole, dim_t length);
    Region some_region(const Var &x);
    Region region_like(const Var &x, const Region &other);
    Region some_view(const Var &x);
    Var bounded(const Var &x);
    Var fitted(Var x, af_dtype type, Dims dims);
    Var combined(const Var &x, const Var &other);
    Var derived(const Var &x);
    Var opaque(const Var &x);
    void update(const Var &x, const Var &other);

    // actions.cpp
    void simple_action();
    void assign_in_chain();
    void swap_regions();
    void assign_elsewhere();
    void observe();
    void lock();
    void write_shared();
    void loop();
    void run_rounds(std::vector<Var> &state, unsigned body, dim_t rounds, bool carries);
    void run_threads();
    void fail();
    void recover();

    // patterns.cpp
    Region box(const Var &x, const Dims &begin, const Dims &dims);
    void set_edges(const Var &x, const Var &other);
    Var rejoined(const Var &x);
    void recur(const Var &x, const Var &other);
    void advance(Var &x, const Var &other);

    // one_value.cpp
    void compare_reduction();
    void compare_copies();

    Setting setting;
    Types types;
    dim_t longest;
    std::mt19937 form, detail;
    std::array<Var, 6> held;
    bool in_loop = false;
};
