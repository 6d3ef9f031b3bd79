// Collects the pages or frames of one file.
#include "io/codecs/codec.h"

bool ga_pages_fit(const ga_picture *p, dim_t pages) {
    return !p->stack || p->stack->one ||
           ga_check(pages <= GA_MAX_STACK_SAMPLES / (p->width * p->height * p->channels), AF_ERR_SIZE,
                    "%s has %lld pages or more of %lld x %lld x %d; the limit is 2^32 samples in all",
                    p->name, pages, p->height, p->width, p->channels);
}

static bool is_like(const ga_picture *p, const ga_picture *first, dim_t page) {
    bool same = p->width == first->width && p->height == first->height && p->channels == first->channels;
    return ga_check(same && p->type == first->type, same ? AF_ERR_TYPE : AF_ERR_SIZE,
                    "page %lld of %s is %lld x %lld x %d %s, but the first is %lld x %lld x %d %s", page,
                    p->name, p->height, p->width, p->channels, ga_types[p->type].name, first->height,
                    first->width, first->channels, ga_types[first->type].name);
}

bool ga_add_page(const ga_picture *p) {
    ga_page_stack *stack = p->stack;
    if (!stack || ga_failed()) return false;
    if (stack->skip) return stack->skip--;
    if (!stack->pages++) stack->common = *p;
    if (!is_like(p, &stack->common, stack->pages - 1) || !ga_pages_fit(p, stack->pages)) return false;
    stack->common.grey &= p->grey;
    stack->common.opaque &= p->opaque;
    ga_append(&stack->pixels, (const char *)p->pixels, ga_row_bytes(p) * (size_t)p->height);
    return !ga_failed() && !stack->one;
}
