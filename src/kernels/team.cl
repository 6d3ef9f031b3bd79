// Template: combines the values of a team's members in a fixed order, and gives all of them the results.
// Takes GA_TEAM, the function's name, GA_ACCUMULATOR and GA_COMBINE. Each member has `count` values.
#if GA_WARP == 32
// Within a warp the values go from register to register.
GA_FN GA_ACCUMULATOR GA_JOIN(GA_TEAM, _exchange)(GA_ACCUMULATOR own, int distance) {
    union {
        GA_ACCUMULATOR value;
        ga_u32 words[sizeof(GA_ACCUMULATOR) / 4];
    } other = {own};
    GA_UNROLL for (int w = 0; w < (int)sizeof other / 4; w++) other.words[w] =
        ga_exchange(other.words[w], distance);
    return GA_THREAD & distance ? GA_COMBINE(other.value, own) : GA_COMBINE(own, other.value);
}

GA_FN GA_ACCUMULATOR GA_JOIN(GA_TEAM, _warp)(GA_ACCUMULATOR own, int width) {
    GA_UNROLL for (int distance = 1; distance < 32; distance *= 2) {
        if (distance >= width) break;
        own = GA_JOIN(GA_TEAM, _exchange)(own, distance);
    }
    return own;
}
#endif

GA_FN void GA_TEAM(GA_ACCUMULATOR *own, int count, GA_LOCAL void *room, int member, int team, int spacing) {
    if (!GA_GPU || team == 1) return;
    GA_LOCAL GA_ACCUMULATOR *values = (GA_LOCAL GA_ACCUMULATOR *)room + GA_THREAD;
#if GA_WARP == 32 && GA_ROW
    *own = GA_JOIN(GA_TEAM, _warp)(*own, min(team, 32));
    if (team <= 32) return;
    // Each warp then reads the team's results, and combines them in the same way.
    if (member % 32 == 0) values[member / 32 - member] = *own;
    GA_BARRIER();
    *own = GA_JOIN(GA_TEAM, _warp)(values[(member & (team / 32 - 1)) - member], team / 32);
#else
#if GA_WARP == 32
    // The members in one warp then count as one.
    _Pragma("unroll 1") for (; spacing < 32; spacing *= 2, team /= 2, member /= 2) GA_EACH if (l < count)
        own[l] = GA_JOIN(GA_TEAM, _exchange)(own[l], spacing);
#endif
    _Pragma("unroll 1") for (int reach = team; reach; reach /= 2) {
        if (member < reach) GA_EACH if (l < count) {
                if (reach < team) own[l] = GA_COMBINE(own[l], values[l * GA_GROUP_SIZE + reach * spacing]);
                values[l * GA_GROUP_SIZE] = own[l];
            }
        GA_BARRIER();
    }
    GA_EACH if (l < count) own[l] = values[l * GA_GROUP_SIZE - member * spacing];
#endif
    GA_BARRIER();
}

#undef GA_TEAM
#undef GA_ACCUMULATOR
#undef GA_COMBINE
