// The actions of a scenario.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

#include "program/builder.h"
#include "program/scenario.h"

namespace {

// Runs a function however its block is left.
class Finally {
  public:
    explicit Finally(std::function<void()> function) : function(std::move(function)) {}
    Finally(const Finally &) = delete;
    ~Finally() { function(); }

  private:
    std::function<void()> function;
};

} // namespace

Actor::Actor(unsigned seed, Setting chosen) : setting(std::move(chosen)), form(seed) {
    types = chance(50) ? Types{f32} : Types{f32, f32, s32, u32, s64, sample({f64}).empty() ? f32 : f64};
    longest = chance(4) ? setting.longest : std::min(setting.longest, 2 + below(chance(70) ? 10 : 40));
    mirror.compares = setting.computes;
}

void Actor::act(unsigned seed) {
    reseed(seed);
    if (chance(setting.failing_percent)) return fail();
    if (chance(5)) return run_threads();
    if (chance(5)) return loop();
    if (chance(10)) return chance(70) ? compare_reduction() : compare_copies();
    simple_action();
}

void Actor::check_all() {
    auto order = held;
    std::shuffle(order.begin(), order.end(), form);
    for (const Var &x : order)
        if (x) mirror.check(x);
}

// The actions that may also run on several threads, or while calls fail.
void Actor::simple_action() {
    dim_t kind = below(23);
    if (kind < 5) return assign_in_chain();
    if (kind < 8) return observe();
    if (kind == 8) return swap_regions();
    if (kind == 9) return assign_elsewhere();
    if (kind == 10) return lock();
    if (kind == 11) return write_shared();
    Var x = some_held();
    if (kind < 14) return hold(combined(x, some_held()));
    if (kind < 16) return hold(derived(chance(50) ? opaque(derived(x)) : opaque(x)));
    if (kind == 16) return hold(derived(x));
    if (kind == 17) return hold(mirror.index(x, some_region(x)));
    if (kind == 18) return hold(mirror.retain(x));
    af_dtype type = some_type();
    if (kind == 19) return hold(source(type, some_dims()));
    for (dim_t count = 1 + below(2); count > 0; count--) advance(x, some_held());
    hold(x);
}

// Slices, older versions and pending readers of the target are held across the assignments.
void Actor::assign_in_chain() {
    Var x = some_held(), other = some_held();
    for (dim_t count = 1 + below(5); count > 0; count--) {
        if (chance(15)) hold(mirror.index(x, some_region(x)));
        if (chance(10)) hold(mirror.retain(x));
        if (chance(15)) hold(derived(mirror.index(x, some_region(x))));
        update(x, other);
        if (chance(20)) std::swap(x, other);
    }
    hold(x);
}

void Actor::swap_regions() {
    Var x = some_held();
    Region first = some_region(x), second = region_like(x, first);
    Var a = mirror.index(x, first), b = mirror.index(x, second);
    mirror.assign(x, first, b);
    mirror.assign(x, second, a);
}

void Actor::assign_elsewhere() {
    Var x = some_held();
    Region region = some_region(x);
    Var value = fitted(some_held(), x->type(), region.dims());
    hold(mirror.assigned(x, region, value));
}

// The calls that start work, or wait for it.
void Actor::observe() {
    Var x = some_held();
    size_t bytes = 0;
    switch (below(7)) {
    case 0: return mirror.call("af_sync", [] { return af_sync(-1); });
    case 1:
        return mirror.call("af_device_mem_info",
                           [&] { return af_device_mem_info(&bytes, &bytes, &bytes, &bytes); });
    case 2: return mirror.call("af_eval " + x->name, [&] { return af_eval(x->handle); });
    case 3: return mirror.call("af_device_gc", af_device_gc);
    case 4: return mirror.check(derived(x));
    default: return mirror.check(x);
    }
}

void Actor::lock() {
    Var x = some_held(), other = some_held();
    if (chance(50)) hold(combined(x, other));
    void *memory = nullptr;
    mirror.call("af_get_device_ptr " + x->name, [&] { return af_get_device_ptr(&memory, x->handle); });
    Finally unlock([&] {
        mirror.log("af_unlock_array " + x->name);
        EXPECT_OK(af_unlock_array(x->handle));
    });
    // Where the host cannot address the memory, a second array over it stands for the user's kernel.
    auto alias = [&] {
        return mirror.make("af_device_array over " + x->name, x->expected, [&](af_array *out) {
            return af_device_array(out, memory, AF_MAX_DIMS, x->dims().data(), x->type());
        });
    };
    bool addressable = active_backend() == AF_BACKEND_CPU;
    for (dim_t count = 1 + below(3); count > 0; count--) {
        if (chance(50)) hold(chance(50) ? combined(x, other) : combined(other, x));
        if (chance(40)) {
            update(x, other);
            if (!addressable) mirror.check(alias());
            if (addressable &&
                std::memcmp(memory, x->expected.bytes().data(), x->expected.size() * size_of(x->type())) != 0)
                throw Fault("The assignment did not reach the memory of " + x->name);
            continue;
        }
        Tensor fresh = some_data(x->type(), x->dims());
        mirror.log("write through the pointer to " + x->name);
        if (addressable)
            std::memcpy(memory, fresh.bytes().data(), fresh.size() * size_of(fresh.type));
        else
            mirror.write(alias(), fresh);
        x->expected = fresh;
    }
}

// The rules are those of "Who sees a write" in docs/sharing.md. The parent is a new result, so its only views
// are the two made here.
void Actor::write_shared() {
    Var other = some_held();
    Dims dims(1 + below(longest), 1 + below(longest));
    Var start = fitted(other, f32, dims);
    Var parent = chance(30) ? mirror.data(some_data(f32, dims))
                            : mirror.binary(Mirror::Binary::max, start, source(f32, dims));
    start = nullptr;
    if (chance(40)) update(parent, other);
    Region written = some_view(parent), watched = some_view(parent);
    bool whole = chance(30);
    Var target = whole ? parent : mirror.index(parent, written), sibling = mirror.index(parent, watched);

    // These keep their values.
    std::vector<Var> bystanders;
    if (chance(40)) bystanders.push_back(mirror.retain(parent));
    if (chance(40))
        bystanders.push_back(mirror.binary(Mirror::Binary::min, sibling, source(f32, sibling->dims())));
    if (chance(40)) bystanders.push_back(bounded(mirror.sum(target, 1)));
    if (chance(20) && dims[0] > 1)
        bystanders.push_back(mirror.index(parent, {{spaced_key(dims[0], dims[0], -1), watched.keys[1]}}));

    Dims shape = target->dims();
    if (chance(30) || !setting.computes) {
        mirror.interpolate(target, mirror.modulo(fitted(other, f32, shape), modulus));
    } else {
        dim_t inner = 1 + below(4);
        Var left = mirror.modulo(fitted(chance(30) ? parent : other, f32, {shape[0], inner}), 5);
        Var right = mirror.modulo(fitted(other, f32, {inner, shape[1]}), 5);
        mirror.gemm(target, left, right, chance(50));
    }
    if (!whole) scatter(parent->expected, written, target->expected);
    sibling->expected = gather(parent->expected, watched);

    bystanders.insert(bystanders.end(), {parent, sibling, target});
    std::shuffle(bystanders.begin(), bystanders.end(), form);
    for (const Var &x : bystanders) chance(50) ? mirror.check(x) : hold(bounded(x));
}

// Each round makes the same calls, with other offsets and constants.
void Actor::run_rounds(std::vector<Var> &state, unsigned body, dim_t rounds, bool carries) {
    for (dim_t round = 0; round < rounds; round++) {
        mirror.log(text("round ", round));
        form.seed(body);
        auto some_state = [&] { return state[below(dim_t(state.size()))]; };
        for (Var &x : state) {
            Var other = some_state();
            if (chance(10)) other = chance(50) ? opaque(other) : derived(other);
            if (chance(25))
                advance(x, other);
            else if (chance(50))
                x = combined(x, other);
            else
                for (dim_t count = 1 + below(2); count > 0; count--) update(x, other);
        }
        if (chance(20)) std::rotate(state.begin(), state.begin() + 1, state.end());
        dim_t period = 1 + below(8);
        if (chance(30) && round % period == 0) mirror.check(mirror.sum(some_state(), 0));
        if (!carries) continue;
        std::vector<af_array> handles(state.size());
        std::transform(state.begin(), state.end(), handles.begin(), [](const Var &x) { return x->handle; });
        mirror.call("afx_carry", [&] {
            afx_carry_arrays(handles.size(), handles.data());
            return afx_error();
        });
    }
}

// The same loop runs a few times from the same arrays, so that it meets its own schedules again.
void Actor::loop() {
    enum { carried, scoped, plain };
    const dim_t style = below(3),
                rounds = std::min<dim_t>(2 + below(chance(30) && longest < 20 ? 60 : 8), setting.most_rounds);
    std::vector<Var> first(1 + below(4)), state;
    for (Var &x : first) x = some_held();
    const unsigned body = form(), after = form();
    for (dim_t repeats = 1 + below(3); repeats > 0; repeats--) {
        mirror.log(style == plain ? "loop" : "afx_begin, and loop");
        if (style != plain) afx_begin();
        mirror.scoped = style != plain;
        in_loop = true;
        Finally end([&] {
            if (style != plain) afx_end();
            mirror.scoped = in_loop = false;
        });
        std::vector<Var> previous = std::exchange(state, {});
        for (const Var &x : first) state.push_back(mirror.retain(x));
        run_rounds(state, body, rounds, style == carried);
        if (style != plain)
            for (Var &x : state) x = mirror.keep(x);
        for (const Var &x : previous) mirror.check(x);
    }
    form.seed(after);
    for (const Var &x : state) chance(30) ? mirror.check(x) : hold(x);
}

// Each thread takes its own handles of the held arrays, pending as they are, and leaves a result pending.
void Actor::run_threads() {
    some_held();
    assign_in_chain();
    const af_backend backend = active_backend();
    const size_t count = 2 + below(3);
    // Threads that make the same calls meet at the same nodes.
    const bool alike = chance(40);
    const unsigned seed = form();
    std::vector<Actor> actors(count, *this);
    std::vector<std::string> faults(count);
    std::vector<std::thread> threads;
    std::atomic<size_t> ready = 0;
    auto body = [&](size_t t) {
        Actor &actor = actors[t];
        actor.mirror.trace.clear();
        actor.mirror.prefix = text(mirror.prefix, char('a' + t));
        actor.reseed(alike ? seed : seed + t);
        EXPECT_OK(af_set_backend(backend));
        for (ready++; ready < count;) std::this_thread::yield();
        try {
            for (Var &x : actor.held)
                if (x) x = actor.mirror.retain(x);
            for (int i = 0; i < 4; i++) actor.simple_action();
            actor.check_all();
            actor.assign_in_chain();
        } catch (const Fault &fault) {
            faults[t] = fault.what();
        }
    };
    threads.reserve(count);
    for (size_t t = 0; t < count; t++) threads.emplace_back(body, t);
    for (std::thread &thread : threads) thread.join();

    for (size_t t = 0; t < count; t++)
        for (const std::string &line : actors[t].mirror.trace)
            mirror.trace.push_back(text("thread ", char('a' + t), ": ", line));
    for (size_t t = 0; t < count; t++)
        if (!faults[t].empty()) throw Fault(text("On thread ", char('a' + t), ": ", faults[t]));
    for (const Actor &actor : actors)
        if (Var x = actor.held.at(below(held.size()))) hold(x);
}

void Actor::fail() {
    const Failure &failure = setting.failures.at(below(dim_t(setting.failures.size())));
    const size_t earlier = tally.refusals;
    {
        mirror.errors_allowed = true;
        mirror.log(failure.start(form()));
        Finally stop([&] {
            failure.stop();
            mirror.log("calls work again");
            mirror.errors_allowed = false;
        });
        for (dim_t count = 1 + below(4); count >= 0; count--) try {
                count ? simple_action() : mirror.check(some_held());
            } catch (const Refusal &) {
                tally.refusals++;
            }
    }
    if (tally.refusals > earlier) recover();
}

// New work must succeed. An array that was held is right, or gives an error.
void Actor::recover() {
    Var fresh = mirror.data(some_data(f32, {3, 2}));
    update(fresh, fresh);
    mirror.check(fresh);
    mirror.errors_allowed = true;
    Finally strict([&] { mirror.errors_allowed = false; });
    for (Var &x : held) try {
            if (x) mirror.check(x);
        } catch (const Refusal &) {
            tally.lost++;
            x = nullptr;
        }
}
