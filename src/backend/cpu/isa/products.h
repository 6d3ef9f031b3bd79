// Template: what reductions.h needs for the products of kernels/product.h. OP(find_mul) branches for each
// lane, and these only for a group or a row.

__attribute__((noinline)) static void OP(centre)(T *restrict values, uint32_t *restrict places) {
    ga_found group = {values, places};
    EACH_LANE OP(put)(true, group, i, OP(centred)(OP(get)(true, group, i)));
}

// Only the first `count` lanes are multiplied.
GA_FN void OP(multiply)(ga_found kept, ga_found offered, int count) {
    T values[GROUP];
    uint32_t places[GROUP];
    ga_found factors = {values, places};
    if (count < GROUP) {
        EACH_LANE {
            OP(found) factor = OP(get)(true, offered, i);
            OP(put)
            (true, factors, i, OP(find)(i < count ? factor.value : OP(one)(), i < count ? factor.place : 0));
        }
        offered = factors;
    }
    int safe = 1;
    ROLLED for (int i = 0; i < GROUP; i++) safe &=
        OP(multiplies_safely)(OP(get)(true, kept, i).value, OP(get)(true, offered, i).value);
    if (__builtin_expect(!safe, 0)) {
        EACH_LANE OP(put)(true, factors, i, OP(get)(true, offered, i));
        OP(centre)(kept.values, kept.places);
        OP(centre)(values, places);
        offered = factors;
    }
    EACH_LANE OP(put)(true, kept, i, OP(plain_mul)(OP(get)(true, kept, i), OP(get)(true, offered, i)));
}

// Folds whole groups of a row into one, which held ones, if they need no exponent. Returns the lanes taken.
GA_FN int OP(multiply_plainly)(ga_found group, ga_found row, int width) {
    T products[GROUP];
    __typeof__(OP(larger_part)(products[0])) least[GROUP];
    uint32_t places[GROUP], any = 0;
    EACH_LANE products[i] = OP(one)(), least[i] = 1, places[i] = 0;
    for (long first = 0; first + GROUP <= width; first += GROUP) EACH_LANE {
            OP(found) factor = OP(get)(true, row, first + i);
            products[i] = OP(mul)(products[i], factor.value);
            least[i] = least[i] < OP(larger_part)(products[i]) ? least[i] : OP(larger_part)(products[i]);
            places[i] |= factor.place;
        }
    // An overflow still shows at the end.
    ROLLED for (int i = 0; i < GROUP; i++) any |=
        places[i] | !(OP(is_safe_size)(least[i]) & OP(is_safe_size)(OP(larger_part)(products[i])));
    if (any) return 0;
    EACH_LANE OP(put)(true, group, i, OP(find)(products[i], 0));
    return width / GROUP * GROUP;
}
