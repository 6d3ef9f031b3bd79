// Runs a scenario, and shrinks one that fails.
#include "program/scenario.h"

#include "program/builder.h"

namespace {

struct Scenario {
    unsigned seed;
    Setting setting;
    std::vector<unsigned> actions; // their seeds
};

struct Outcome {
    std::string fault; // empty if all agreed
    std::vector<std::string> trace;
    Tally tally;
};

Outcome run(const Scenario &scenario, bool print) {
    Actor actor(scenario.seed, scenario.setting);
    actor.mirror.prints = print;
    std::string fault;
    try {
        for (unsigned action : scenario.actions) actor.act(action);
        actor.check_all();
    } catch (const Fault &caught) {
        fault = caught.what();
    }
    return {fault, actor.mirror.trace, actor.tally};
}

void shrink(Scenario scenario, Outcome &outcome) {
    auto adopt = [&](const Scenario &smaller) {
        Outcome still = run(smaller, false);
        if (still.fault.empty() || still.trace.size() > outcome.trace.size()) return false;
        scenario = smaller;
        outcome = still;
        return true;
    };
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (size_t i = scenario.actions.size(); i-- > 0;) {
            Scenario smaller = scenario;
            smaller.actions.erase(smaller.actions.begin() + dim_t(i));
            shrunk |= adopt(smaller);
        }
        Scenario shorter = scenario;
        shorter.setting.most_rounds /= 2;
        shrunk |= shorter.setting.most_rounds > 0 && adopt(shorter);
    }
}

} // namespace

// The limit lies a little above what is in use, so that some allocations still succeed.
Failure memory_limit() {
    auto start = [](unsigned random) {
        size_t in_use = 0, room = size_t(random % 8) << (random / 8 % 3 * 3 + 7);
        EXPECT_OK(af_device_mem_info(nullptr, nullptr, &in_use, nullptr));
        EXPECT_OK(af_device_gc());
        EXPECT_OK(afx_set_memory_limit(in_use + room + 1));
        return text("afx_set_memory_limit leaves ", room, " bytes");
    };
    return {start, [] { EXPECT_OK(afx_set_memory_limit(0)); }};
}

std::ostream &operator<<(std::ostream &stream, const Tally &tally) {
    return stream << tally.calls << " calls, " << tally.refusals << " refused; " << tally.lost
                  << " arrays held an error afterwards";
}

testing::AssertionResult scenario_agrees(unsigned seed, const Setting &setting, bool print, Tally &tally) {
    std::mt19937 engine(seed);
    Scenario scenario{seed, setting, std::vector<unsigned>(setting.actions)};
    for (unsigned &action : scenario.actions) action = engine();
    Outcome outcome = run(scenario, print);
    tally.calls += outcome.trace.size();
    tally.refusals += outcome.tally.refusals;
    tally.lost += outcome.tally.lost;
    if (outcome.fault.empty()) return testing::AssertionSuccess();

    shrink(scenario, outcome);
    constexpr size_t most_lines = 120;
    size_t first = print || outcome.trace.size() < most_lines ? 0 : outcome.trace.size() - most_lines;
    testing::AssertionResult result = testing::AssertionFailure();
    result << outcome.fault
           << "\nArrays that are not held are released when their action is done with them.\n";
    if (first) result << "  (" << first << " lines more, which a run of this seed alone shows)\n";
    for (size_t i = first; i < outcome.trace.size(); i++) result << "  " << outcome.trace[i] << '\n';
    return result;
}
