// What the passes that label regions share. They work on runs of pixels, as in Hennequin and Lacassagne
// (2018).
//
// A column is `height` words of 32 pixels, the top one in bit 0, and an item usually takes one word. Each
// word has `slots` nodes in a union-find forest, and a run that starts at bit b is its node b / 2. A node
// holds an earlier node or, if it is a root, GA_ROOT or more. So a region's root is its first run, whatever
// the order in which threads work.
#ifndef GA_REGIONS
#define GA_REGIONS

#define GA_ROOT 0x80000000U

GA_FN ga_u32 ga_run_starts(ga_u32 word) { return word & ~(word << 1); }
GA_FN int ga_lowest_bit(ga_u32 word) { return 31 - GA_LEADING_ZEROS(word & (0 - word)); }

// The node of the run that holds a bit of word i.
GA_FN ga_u32 ga_run_node(ga_s64 i, ga_s64 slots, ga_u32 word, int bit) {
    return (ga_u32)(i * slots) + (ga_u32)(bit - GA_LEADING_ZEROS(ga_run_starts(word) << (31 - bit))) / 2;
}

// Halves the path as it goes.
GA_FN ga_u32 ga_find_root(GA_GLOBAL ga_u32 *forest, ga_u32 node) {
    for (;;) {
        ga_u32 parent = GA_ATOMIC_LOAD(forest + node);
        if (parent >= GA_ROOT) return node;
        ga_u32 grandparent = GA_ATOMIC_LOAD(forest + parent);
        if (grandparent >= GA_ROOT) return parent;
        GA_ATOMIC_MIN(forest + node, grandparent);
        node = grandparent;
    }
}

// If another thread links the later root first, what it was linked to is united in turn (Komura, 2015).
GA_FN void ga_unite(GA_GLOBAL ga_u32 *forest, ga_u32 a, ga_u32 b) {
    while (b < GA_ROOT) {
        a = ga_find_root(forest, a);
        b = ga_find_root(forest, b);
        if (a == b) return;
        ga_u32 later = a > b ? a : b;
        a = a < b ? a : b;
        b = GA_ATOMIC_MIN(forest + later, a);
    }
}

// Once roots are counted, a label is its root's number, after all the roots of `earlier` words.
GA_FN ga_u32 ga_run_label(GA_GLOBAL const ga_u32 *forest, GA_GLOBAL const ga_u32 *earlier, ga_s64 slots,
                          ga_u32 node) {
    ga_u32 parent = forest[node], root = parent < node ? parent : node;
    return earlier[root / (ga_u32)slots] + (forest[root] - GA_ROOT);
}

#endif
