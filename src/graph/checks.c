#include "graph/checks.h"

static uint64_t residue_of(uint32_t number) { return (uint64_t)1 << number / GA_CHECKERS % 64; }

uint32_t ga_new_check(void) {
    static atomic_uint checks;
    return checks++ * GA_CHECKERS;
}

ga_checks ga_checks_numbered(uint32_t number) {
    return (ga_checks){residue_of(number), number, number + GA_CHECKERS - 1};
}

ga_array *ga_checked(ga_array *places, ga_checker checker) {
    ga_array *x = ga_node(GA_CHECK, places->type, &places->shape, 1, &places, 0);
    if (!x->count) return x;
    uint32_t number = ga_new_check();
    x->value.u32 = number + checker;
    ga_add_checks(&x->checks, ga_checks_numbered(number));
    return x;
}

bool ga_names_check(ga_checks checks, uint32_t number) {
    return checks.residues & residue_of(number) && number - checks.oldest <= checks.newest - checks.oldest;
}
