// What a coordinate outside 0..period-1 becomes. Takes GA_INDEX, a signed type. Only a clamp sees negative
// ones.

// A shift passes the end once at most, which needs no division.
GA_FN GA_INDEX ga_wrap_once(GA_INDEX i, GA_INDEX period) { return i < period ? i : i - period; }

GA_FN GA_INDEX ga_wrap(GA_INDEX i, GA_INDEX period) {
    i = ga_wrap_once(i, period);
    return i < period ? i : i % period;
}

GA_FN GA_INDEX ga_clamp(GA_INDEX i, GA_INDEX period) { return i < 0 ? 0 : i < period ? i : period - 1; }

GA_FN GA_INDEX ga_mirror(GA_INDEX i, GA_INDEX period) {
    i = ga_wrap(i, 2 * period);
    return i < period ? i : 2 * period - 1 - i;
}
