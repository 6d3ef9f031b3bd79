#include "ops/linear/subscripts.h"

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

static bool add_label(ga_labels *labels, int label) {
    if (!ga_check(labels->count < GA_RANK, AF_ERR_SIZE, "subscripts gives an array more than %d dimensions",
                  GA_RANK))
        return false;
    labels->of[labels->count++] = (uint8_t)label;
    return true;
}

static bool skip(const char **text, const char *word) {
    *text += strspn(*text, " \t");
    if (strncmp(*text, word, strlen(word)) != 0) return false;
    *text += strlen(word);
    return true;
}

// Reads letters, and returns whether an ellipsis follows them.
static bool read_labels(ga_labels *labels, const char **text) {
    for (const char *letter; skip(text, "") && **text && (letter = strchr(letters, **text)); ++*text)
        add_label(labels, (int)(letter - letters));
    bool ellipsis = skip(text, "...");
    skip(text, "");
    ga_check(!ellipsis || !**text || !strchr(letters, **text), AF_ERR_ARG,
             "subscripts has a letter after '...'; further axes come last here, as in \"ij...\"");
    return ellipsis;
}

static void meet(ga_subscripts *s, int operand, const ga_array *x) {
    const ga_labels *labels = &s->inputs[operand];
    ga_check(labels->count >= x->rank || x->count == 1, AF_ERR_SIZE,
             "arrays[%d] is %s, but has %d subscripts", operand, GA_TEXT_OF(x->shape), labels->count);
    for (int d = 0; d < labels->count; d++) {
        int label = labels->of[d];
        dim_t *length = &s->lengths[label];
        bool fits = *length == 1 || x->dims[d] == 1 || *length == x->dims[d];
        for (int e = 0; e < d; e++) fits &= labels->of[e] != label || x->dims[e] == x->dims[d];
        ga_check(fits, AF_ERR_SIZE, "arrays[%d] is %s, but axis %d, '%c', has another length elsewhere",
                 operand, GA_TEXT_OF(x->shape), d, label < GA_LETTERS ? letters[label] : '.');
        if (x->dims[d] != 1) *length = x->dims[d];
    }
}

static void check_output(ga_labels output, ga_label_set known) {
    for (int d = 0; d < output.count; d++) {
        ga_check(known & ga_label_bit(output.of[d]), AF_ERR_ARG,
                 "subscripts has '%c' in the output twice, or there alone", letters[output.of[d]]);
        known &= ~ga_label_bit(output.of[d]);
    }
}

bool ga_read_subscripts(ga_subscripts *s, const char *text, int count, ga_array *const *operands) {
    *s = (ga_subscripts){0};
    for (int label = 0; label < GA_LABELS; label++) s->lengths[label] = 1;
    int uses[GA_LABELS] = {0}, further = 0;
    ga_label_set known = 0;
    for (int i = 0; i < count; i++) {
        ga_labels *labels = &s->inputs[i];
        int own = 0;
        if (read_labels(labels, &text))
            while (labels->count < operands[i]->rank && add_label(labels, GA_LETTERS + own)) own++;
        further = (int)ga_max(further, own);
        ga_check(!*text || strchr(",-", *text), AF_ERR_ARG,
                 "subscripts has '%c'; expected letters, commas, '...' and '->'", *text);
        ga_check(skip(&text, ",") == (i + 1 < count), AF_ERR_ARG, "subscripts is not for %d arrays", count);
        meet(s, i, operands[i]);
        known |= ga_set_of(*labels);
        for (int d = 0; d < labels->count; d++) uses[labels->of[d]]++;
    }
    if (skip(&text, "->")) {
        bool ellipsis = read_labels(&s->output, &text);
        for (int d = 0; d < further; d++)
            ga_check(ellipsis || s->lengths[GA_LETTERS + d] == 1, AF_ERR_ARG,
                     "subscripts needs '...' in the output too");
        check_output(s->output, known);
        if (!ellipsis) further = 0;
    } else {
        for (int label = 0; label < GA_LETTERS; label++)
            if (uses[label] == 1) add_label(&s->output, label);
    }
    for (int d = 0; d < further; d++) add_label(&s->output, GA_LETTERS + d);
    return ga_check(!*text, AF_ERR_ARG, "subscripts ends with \"%.20s\", which is not understood", text);
}
