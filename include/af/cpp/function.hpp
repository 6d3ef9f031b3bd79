/** @file Recorded functions whose bodies are lambdas. docs/functions.md is the guide. */
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <af/array.h>

namespace afx {

/** @cond */
namespace detail {
template <size_t... I> struct Indices {};
template <size_t N, size_t... I> struct Count : Count<N - 1, N - 1, I...> {};
template <size_t... I> struct Count<0, I...> : Indices<I...> {};

template <typename Method> struct Signature;
template <typename Class, typename Result, typename... Parameters>
struct Signature<Result (Class::*)(Parameters...) const> {
    using type = Result(Parameters...);
};

// An exception must not pass through the C library, so it waits here until afx_call() has returned.
inline std::exception_ptr &thrownByBody() {
    static thread_local std::exception_ptr thrown;
    return thrown;
}

template <typename Call> af_err catching(Call call) {
    try {
        call();
        return AF_SUCCESS;
    } catch (...) {
        thrownByBody() = std::current_exception();
        return AF_ERR_RUNTIME;
    }
}

inline void checkBody(af_err error) {
    std::exception_ptr thrown;
    if (error) std::swap(thrown, thrownByBody());
    if (thrown) std::rethrow_exception(thrown);
    af::detail::check(error);
}

// A gradient may run rules and bodies whose objects have gone by then. The outermost of these keeps them.
class Keeping {
  public:
    Keeping() {
        if (!outermost()) outermost() = this;
    }
    Keeping(const Keeping &) = delete;
    Keeping &operator=(const Keeping &) = delete;
    ~Keeping() {
        if (outermost() == this) outermost() = nullptr;
    }

    static void keep(const std::shared_ptr<void> &object) {
        if (outermost()) outermost()->kept.push_back(object);
    }

  private:
    mutable std::vector<std::shared_ptr<void>> kept;

    static const Keeping *&outermost() {
        static thread_local const Keeping *one;
        return one;
    }
};

// A body returns nothing, or one array.
template <typename Result> struct Returning;
template <> struct Returning<void> {
    static constexpr size_t count = 0;
    template <typename Call> static void give(af_array *, Call call) { call(); }
    static void take(const af_array *) {}
};
template <> struct Returning<af::array> {
    static constexpr size_t count = 1;
    template <typename Call> static void give(af_array *out, Call call) {
        *out = af::detail::ask(af_retain_array, call().get());
    }
    static af::array take(const af_array *out) { return af::array(*out); }
};
} // namespace detail
/** @endcond */

template <typename Signature> class function;

/**
 * As afx_create_function(). Each parameter is an array: one that is `af::array &` is updated in place, and
 * any other is only read. The result is `void` or an `af::array`. Copies share their recordings.
 */
template <typename Result, typename... Parameters> class function<Result(Parameters...)> {
  public:
    explicit function(std::function<Result(Parameters...)> body) : shared(std::make_shared<State>()) {
        unsigned outputs = Returning::count;
        for (bool changes : changed()) outputs += changes;
        shared->body = std::move(body);
        af::detail::check(afx_create_function(&shared->handle, run, shared.get(), inputs, outputs));
    }

    /** As afx_call(). It throws what the body throws. */
    Result operator()(Parameters... arguments) const {
        const std::array<af_array, inputs> in = {{arguments.get()...}};
        std::array<af_array, Returning::count + inputs> out = {};
        for (size_t i = 0, next = Returning::count; i != inputs; i++)
            if (changed()[i]) out[next++] = in[i];
        detail::Keeping::keep(shared);
        detail::checkBody(afx_call(shared->handle, out.data(), inputs, in.data()));
        return Returning::take(out.data());
    }

    /** As afx_set_recomputed(). */
    const function &recomputed(bool on = true) const {
        af::detail::check(afx_set_recomputed(shared->handle, on));
        return *this;
    }

  private:
    using Returning = detail::Returning<Result>;
    static constexpr size_t inputs = sizeof...(Parameters);

    struct State {
        std::function<Result(Parameters...)> body;
        afx_function handle = nullptr;
        ~State() { afx_release_function(handle); }
    };
    std::shared_ptr<State> shared;

    static std::array<bool, inputs> changed() { return {{std::is_same<Parameters, af::array &>::value...}}; }

    template <size_t... I>
    static Result apply(const State &state, std::vector<af::array> &arrays, detail::Indices<I...>) {
        return state.body(arrays[I]...);
    }

    static af_err run(af_array *out, const af_array *in, void *state) {
        return detail::catching([&] {
            std::vector<af::array> arrays;
            for (size_t i = 0; i != inputs; i++) arrays.emplace_back(af::detail::ask(af_retain_array, in[i]));
            Returning::give(
                out, [&] { return apply(*static_cast<State *>(state), arrays, detail::Count<inputs>()); });
            for (size_t i = 0, next = Returning::count; i != inputs; i++)
                if (changed()[i]) out[next++] = af::detail::ask(af_retain_array, arrays[i].get());
        });
    }
};

/** The function for a lambda, whose parameters' types are written out. */
template <typename Body>
function<typename detail::Signature<decltype(&Body::operator())>::type> record(Body body) {
    return decltype(record(body))(std::move(body));
}

/** As afx_slice_at(). */
inline af::array sliceAt(const af::array &in, const af::array &start, dim_t length, int dim) {
    return af::array(af::detail::ask(afx_slice_at, in.get(), start.get(), length, dim));
}

/** As afx_assign_at(), in place. */
inline void assignAt(af::array &base, const af::array &start, const af::array &values, int dim) {
    af_array handle = base.get();
    af::detail::check(afx_assign_at(&handle, handle, start.get(), values.get(), dim));
}

} // namespace afx
