// Runs a program both ways, and shrinks one that fails.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>

#include "program/program.h"
#include "support/recorded.h"

Ball Inputs::at(size_t input, dim_t place) const {
    const Known &x = *arrays.at(input);
    return {x.tensor[place], exact || x.radii.empty() ? 0 : x.radii[place]};
}

Ball Inputs::at(size_t input, const Dims &coordinates) const {
    return at(input, arrays.at(input)->tensor.dims.place(coordinates));
}

namespace {

using Results = std::vector<Known>;
// What went wrong; empty if nothing did.
using Fault = std::string;

std::string name(int variable) { return "v" + std::to_string(variable); }

bool within(Real actual, Real expected, Real radius, bool signed_zeros) {
    if (std::isinf(radius) || (std::isnan(actual) && std::isnan(expected))) return true;
    if (actual == expected)
        return radius > 0 || !signed_zeros || std::signbit(actual) == std::signbit(expected);
    return std::abs(actual - expected) <= radius;
}

Fault compare(int variable, const Tensor &actual, const Known &known, bool signed_zeros) {
    const Tensor &expected = known.tensor;
    std::ostringstream text;
    if (actual.type != expected.type || actual.dims != expected.dims) {
        text << name(variable) << " is " << name_of(actual.type) << actual.dims;
        return text.str();
    }
    dim_t wrong = 0;
    for (dim_t i = 0; i < actual.size(); i++) {
        Real radius = known.radii.empty() ? 0 : known.radii[i];
        if (within(actual[i].real(), expected[i].real(), radius, signed_zeros) &&
            within(actual[i].imag(), expected[i].imag(), radius, signed_zeros))
            continue;
        if (wrong++ < 4)
            text << std::setprecision(17) << "\n  at " << actual.dims.coordinates(i) << " got " << actual[i]
                 << ", expected " << expected[i] << " within " << radius;
    }
    return wrong ? std::to_string(wrong) + " elements of " + name(variable) + " differ:" + text.str() : "";
}

using Arrays = std::map<int, Array>;

Fault call(const Step &step, Arrays &arrays) {
    std::vector<af_array> in, out(step.out.size());
    in.reserve(step.in.size());
    for (int variable : step.in) in.push_back(arrays[variable]);
    if (step.in_place) out[0] = std::exchange(*arrays[step.in[0]].address(), nullptr);
    af_err error = step.call ? step.call(out.data(), in.data()) : AF_SUCCESS;
    for (size_t i = 0; i < out.size(); i++) arrays[step.out[i]] = Array(out[i]);
    return error ? step.text + " failed: " + last_error() : "";
}

Known reference(const Step &step, size_t output, const Variable &variable, const Inputs &inputs) {
    Known known{Tensor(variable.type, variable.dims), std::vector<Real>(variable.dims.count())};
    for (dim_t i = 0; i < known.tensor.size(); i++) {
        Ball x = step.reference(inputs, output, variable.dims.coordinates(i));
        known.tensor[i] = round_to(variable.type, x.value);
        known.radii[i] = x.radius;
    }
    return known;
}

Fault run_alone(const Program &program, const Step &step, Results &results) {
    Arrays arrays;
    Inputs inputs{{}, true};
    bool uncertain = false;
    for (int variable : step.in) {
        arrays[variable] = Array(results[variable].tensor);
        inputs.arrays.push_back(&results[variable]);
        uncertain |= !results[variable].radii.empty();
    }
    if (Fault fault = call(step, arrays); !fault.empty()) return fault;
    for (size_t k = 0; k < step.out.size(); k++) {
        int variable = step.out[k];
        Known &result = results[variable];
        result.tensor = download(arrays[variable]);
        if (!step.reference) continue;
        Known expected = reference(step, k, program.variables[variable], inputs);
        if (Fault fault = compare(variable, result.tensor, expected, false); !fault.empty()) return fault;
        if (uncertain) expected = reference(step, k, program.variables[variable], {inputs.arrays, false});
        if ((uncertain || step.reorders) &&
            std::any_of(expected.radii.begin(), expected.radii.end(), [](Real r) { return r > 0; }))
            result.radii = expected.radii;
    }
    return "";
}

bool uses(const Step &step, int variable) { return std::count(step.in.begin(), step.in.end(), variable) > 0; }

// For each step, the handles that the lazy run lets go of after it.
std::vector<std::vector<int>> releases_of(const Program &program) {
    std::vector<std::vector<int>> releases(program.steps.size());
    std::vector<bool> used_later(program.variables.size());
    for (size_t i = program.steps.size(); i-- > 0;)
        for (int variable : program.steps[i].in) {
            if (!program.variables[variable].held && !used_later[variable]) releases[i].push_back(variable);
            used_later[variable] = true;
        }
    return releases;
}

// Raises the limit until it is enough. A failure for want of memory must leave every value as it was.
void evaluate_frugally(af_array x) {
    af_err error = AF_ERR_NO_MEM;
    for (size_t limit = 64; error == AF_ERR_NO_MEM && limit < size_t(1) << 32; limit += limit / 4) {
        EXPECT_OK(afx_set_memory_limit(limit));
        error = af_eval(x);
    }
    EXPECT_OK(error);
    EXPECT_OK(afx_set_memory_limit(0));
}

using Reader = std::function<Fault(int variable, af_array)>;

Fault run_lazily(const Program &program, const Reader &read) {
    Arrays arrays;
    EXPECT_OK(af_set_max_jit_len(program.max_jit_len));
    const auto releases = releases_of(program);
    for (size_t i = 0; i < program.steps.size(); i++) {
        const Step &step = program.steps[i];
        Fault fault = step.reads ? read(step.in[0], arrays[step.in[0]]) : call(step, arrays);
        if (!fault.empty()) return fault;
        for (int variable : releases[i]) arrays[variable].reset();
    }
    for (int i = 0, count = int(program.variables.size()); i < count; i++) {
        int variable = program.read_backwards ? count - 1 - i : i;
        if (Fault fault = arrays[variable] ? read(variable, arrays[variable]) : ""; !fault.empty())
            return fault;
    }
    return "";
}

// Of the steps on the host, a third are inputs that stay, a third are donated, and a third are captured.
Fault run_recorded(const Program &program, const Results &results, const Reader &read) {
    std::vector<int> given, kept;
    Arrays captured;
    const auto releases = releases_of(program);
    for (size_t i = 0; i < program.steps.size(); i++) {
        const Step &step = program.steps[i];
        for (int variable : step.out) {
            const Tensor &values = results[variable].tensor;
            if (step.on_host && variable % 3 == 2) captured[variable] = Array(values, Form(variable / 3 % 4));
            if (step.on_host && variable % 3 != 2) given.push_back(variable);
            kept.push_back(variable);
        }
        std::vector<int> gone = releases[i];
        if (step.in_place) gone.push_back(step.in[0]);
        for (int variable : gone) kept.erase(std::remove(kept.begin(), kept.end(), variable), kept.end());
    }
    if (kept.empty()) return "";
    Fault fault;
    Recorded function(given.size(), kept.size(), [&](af_array *out, const af_array *in) {
        Arrays arrays = captured;
        for (size_t k = 0; k < given.size(); k++) EXPECT_OK(af_retain_array(arrays[given[k]].out(), in[k]));
        for (const Step &step : program.steps)
            if (!step.on_host && !step.reads && fault.empty()) fault = call(step, arrays);
        for (size_t k = 0; k < kept.size(); k++) out[k] = std::exchange(*arrays[kept[k]].address(), nullptr);
        return fault.empty() ? AF_SUCCESS : AF_ERR_RUNTIME;
    });
    // The later rounds are alike, so that a GPU comes to play its tapes.
    for (int round = 0; round < 6 && fault.empty(); round++) {
        std::vector<Array> inputs;
        inputs.reserve(given.size());
        for (int variable : given)
            inputs.emplace_back(results[variable].tensor, Form(round ? variable % 5 : 0));
        std::vector<af_array> in(inputs.begin(), inputs.end()), out(kept.size());
        for (size_t k = 0; k < std::min(in.size(), out.size()); k++)
            if (given[k] % 3) out[k] = std::exchange(*inputs[k].address(), nullptr);
        if (afx_call(function, out.data(), in.size(), in.data()) && fault.empty()) fault = last_error();
        std::vector<Array> outputs(out.begin(), out.end());
        for (size_t k = 0; k < kept.size() && fault.empty(); k++) fault = read(kept[k], outputs[k]);
        for (size_t k = 0; k < given.size() && fault.empty(); k++)
            if (inputs[k]) fault = read(given[k], inputs[k]);
    }
    return fault;
}

Fault run_lazily(const Program &program, const Results &results, Coverage &coverage) {
    auto read = [&](int variable, af_array x) {
        const std::vector<Real> &radii = results[variable].radii;
        size_t count = results[variable].tensor.size();
        coverage.elements += count;
        coverage.to_the_bit += radii.empty() ? count : std::count(radii.begin(), radii.end(), 0);
        coverage.unchecked += std::count(radii.begin(), radii.end(), INFINITY);
        if (program.short_of_memory) {
            EXPECT_OK(af_device_gc());
            evaluate_frugally(x);
        }
        return compare(variable, download(x), results[variable], true);
    };
    return program.recorded ? run_recorded(program, results, read) : run_lazily(program, read);
}

// Leaves out a step and all that depend on it.
Program without_step(Program program, size_t first) {
    std::vector<Step> kept;
    std::vector<int> lost;
    for (size_t i = 0; i < program.steps.size(); i++) {
        const Step &step = program.steps[i];
        if (i == first || std::any_of(lost.begin(), lost.end(), [&](int v) { return uses(step, v); }))
            lost.insert(lost.end(), step.out.begin(), step.out.end());
        else
            kept.push_back(step);
    }
    program.steps = kept;
    return program;
}

Program with_result_uploaded(Program program, size_t index, const Results &results) {
    std::vector<int> out = program.steps[index].out;
    auto upload = [out, &results](af_array *arrays, const af_array *) {
        af_err error = AF_SUCCESS;
        for (size_t k = 0; k < out.size() && !error; k++)
            error = af_retain_array(&arrays[k], Array(results[out[k]].tensor));
        return error;
    };
    program.steps[index] = {"data", {}, out, upload, nullptr};
    program.steps[index].on_host = true;
    return program;
}

void shrink(Program &program, const Results &results, Fault &fault) {
    auto adopt = [&](const Program &smaller) {
        Coverage ignored;
        Fault still = run_lazily(smaller, results, ignored);
        if (still.empty()) return false;
        program = smaller;
        fault = still;
        return true;
    };
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (size_t i = program.steps.size(); i-- > 0;) {
            const Step step = program.steps[i];
            shrunk |= adopt(without_step(program, i)) || (step.text != "data" && !step.out.empty() &&
                                                          adopt(with_result_uploaded(program, i, results)));
        }
    }
}

} // namespace

std::ostream &operator<<(std::ostream &stream, const Program &program) {
    if (program.max_jit_len != Program().max_jit_len)
        stream << "  set_max_jit_len " << program.max_jit_len << '\n';
    if (program.recorded) stream << "  recorded\n";
    if (program.short_of_memory) stream << "  each read is short of memory\n";
    const auto releases = releases_of(program);
    for (size_t i = 0; i < program.steps.size(); i++) {
        const Step &step = program.steps[i];
        stream << "  ";
        for (int v : step.out)
            stream << name(v) << ": " << name_of(program.variables[v].type) << program.variables[v].dims
                   << (v == step.out.back() ? " = " : ", ");
        stream << step.text;
        for (size_t k = 0; k < step.in.size(); k++) stream << (k ? ", " : " of ") << name(step.in[k]);
        for (int v : releases[i]) stream << "; release " << name(v);
        stream << '\n';
    }
    return stream << "  read what is left, " << (program.read_backwards ? "last" : "first") << " first\n";
}

testing::AssertionResult run_and_read(const Program &program,
                                      const std::function<void(int variable, af_array)> &read) {
    Fault fault = run_lazily(program, [&](int variable, af_array x) { return read(variable, x), Fault(); });
    return fault.empty() ? testing::AssertionSuccess()
                         : testing::AssertionFailure() << fault << '\n'
                                                       << program;
}

testing::AssertionResult agrees(const Program &program, Coverage &coverage) {
    Results results(program.variables.size());
    af_backend backend = active_backend();
    EXPECT_OK(af_set_max_jit_len(Program().max_jit_len));
    for (const Step &step : program.steps) {
        if (step.out.empty()) continue;
        // This compares the backends too, and spends a GPU's compile time on the fused kernels.
        EXPECT_OK(af_set_backend(step.portable ? AF_BACKEND_CPU : backend));
        Fault fault = run_alone(program, step, results);
        EXPECT_OK(af_set_backend(backend));
        if (!fault.empty())
            return testing::AssertionFailure()
                   << "A step run alone differs from plain loops. " << fault << '\n'
                   << Program{program.variables, {step}};
    }
    Program smallest = program;
    Fault fault = run_lazily(smallest, results, coverage);
    smallest.recorded = fault.empty() && program.also_recorded;
    if (smallest.recorded) fault = run_lazily(smallest, results, coverage);
    if (fault.empty()) return testing::AssertionSuccess();
    shrink(smallest, results, fault);
    return testing::AssertionFailure() << "The lazy run differs from the stepwise one. " << fault << '\n'
                                       << smallest;
}
