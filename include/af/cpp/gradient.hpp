/** @file Gradients of lambdas. docs/gradients.md is the guide. */
#pragma once

#include <af/numpy.h>

namespace afx {

/** The inputs or outputs of a function. */
using arrays = std::vector<af::array>;

/** What afx::valueAndGrad() gives. */
struct value_and_gradients {
    af::array value;  /**< The function's result. */
    arrays gradients; /**< One for each input. */
};

/** What afx::vjp() gives. */
struct values_and_gradients {
    arrays values;    /**< The function's results. */
    arrays gradients; /**< One for each input. */
};

/** @cond */
namespace detail {
inline arrays adopt(const std::vector<af_array> &made) { return arrays(made.begin(), made.end()); }

inline arrays borrow(const af_array *in, size_t count) {
    arrays list;
    for (size_t i = 0; i != count; i++) list.emplace_back(af::detail::ask(af_retain_array, in[i]));
    return list;
}

inline void lend(af_array *out, size_t count, const arrays &results) {
    if (results.size() != count)
        throw af::exception("a function has given another number of arrays than was expected", __FILE__,
                            __LINE__, AF_ERR_SIZE);
    for (size_t i = 0; i != count; i++) out[i] = af::detail::ask(af_retain_array, results[i].get());
}

struct Callback {
    std::function<arrays(const arrays &)> body;
    std::function<arrays(const arrays &, const arrays &, const arrays &)> rule;
    size_t inputs, outputs;

    static af_err runBody(af_array *out, const af_array *in, void *user) {
        const Callback &own = *static_cast<Callback *>(user);
        return catching([&] { lend(out, own.outputs, own.body(borrow(in, own.inputs))); });
    }

    static af_err runRule(af_array *out, const af_array *in, void *user) {
        const Callback &own = *static_cast<Callback *>(user);
        const af_array *results = in + own.inputs;
        return catching([&] {
            lend(out, own.inputs,
                 own.rule(borrow(in, own.inputs), borrow(results, own.outputs),
                          borrow(results + own.outputs, own.outputs)));
            for (size_t i = 0; i != own.inputs; i++) leaveNullIfEmpty(out[i]);
        });
    }

    static void leaveNullIfEmpty(af_array &x) {
        if (!af::detail::ask(af_is_empty, x)) return;
        af_release_array(x);
        x = nullptr;
    }
};
} // namespace detail
/** @endcond */

/** As afx_value_and_grad(). It throws what the body throws. */
inline value_and_gradients valueAndGrad(const std::function<af::array(const arrays &)> &body,
                                        const arrays &in) {
    const detail::Keeping keeping;
    detail::Callback callback = {[&](const arrays &x) { return arrays{body(x)}; }, nullptr, in.size(), 1};
    af_array value = nullptr;
    std::vector<af_array> gradients(in.size());
    detail::checkBody(afx_value_and_grad(&value, gradients.data(), detail::Callback::runBody, &callback,
                                         static_cast<unsigned>(in.size()), detail::handles(in).data()));
    return {af::array(value), detail::adopt(gradients)};
}

/** The gradient of a function of one array, at x. */
inline af::array grad(const std::function<af::array(const af::array &)> &body, const af::array &x) {
    return valueAndGrad([&](const arrays &in) { return body(in[0]); }, {x}).gradients[0];
}

/** As afx_vjp(). An output whose cotangent is empty is only passed on. */
inline values_and_gradients vjp(const std::function<arrays(const arrays &)> &body, const arrays &in,
                                const arrays &cotangents) {
    const detail::Keeping keeping;
    detail::Callback callback = {body, nullptr, in.size(), cotangents.size()};
    std::vector<af_array> values(cotangents.size()), gradients(in.size()), given;
    for (const af::array &g : cotangents) given.push_back(g.isempty() ? nullptr : g.get());
    detail::checkBody(afx_vjp(values.data(), gradients.data(), detail::Callback::runBody, &callback,
                              static_cast<unsigned>(in.size()), detail::handles(in).data(),
                              static_cast<unsigned>(given.size()), given.data()));
    return {detail::adopt(values), detail::adopt(gradients)};
}

/** As afx_stop_gradient(). */
inline af::array stopGradient(const af::array &in) {
    const detail::Scope scope;
    return scope.own(afx_stop_gradient(in.get()));
}

/**
 * As afx_call_with_rule(). The rule takes the inputs, the outputs and their cotangents, and an empty gradient
 * stands for 0. It is copied, but what it captures by reference must last until the gradient is done.
 */
inline arrays callWithRule(const std::function<arrays(const arrays &)> &body,
                           const std::function<arrays(const arrays &, const arrays &, const arrays &)> &rule,
                           const arrays &in, unsigned outputs = 1) {
    const auto callback =
        std::make_shared<detail::Callback>(detail::Callback{body, rule, in.size(), outputs});
    detail::Keeping::keep(callback);
    std::vector<af_array> out(outputs);
    detail::checkBody(afx_call_with_rule(out.data(), outputs, detail::Callback::runBody,
                                         detail::Callback::runRule, callback.get(),
                                         static_cast<unsigned>(in.size()), detail::handles(in).data()));
    return detail::adopt(out);
}

} // namespace afx
