#include "ops/custom/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Words that mean something in C, C++ or OpenCL C, or in a body. A name must do on every backend.
static const char reserved[] =
    " abs and asm auto bool break case catch char class const constant constexpr continue decltype default "
    "delete"
    " do double each else enum explicit export extern false float for friend generic global goto half if in"
    " inline int kernel local long max min mutable namespace new not nullptr operator or out private "
    "protected"
    " public register restrict return short signed sizeof static struct switch template this throw true try"
    " typedef typename typeof uchar uint ulong union unsigned ushort using virtual void volatile while xor"
    " INFINITY NAN OP ";

typedef struct {
    ga_signature *signature;
    const char *at;
    // Lengths may be named before they are declared, so they are looked up at the end.
    char lengths[GA_MAX_PARAMETERS][AF_MAX_DIMS][GA_NAME_BYTES];
} reader;

size_t ga_word_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter_of_type(const char *word) { return word[0] >= 'A' && word[0] <= 'Z' && !word[1]; }

// -1 if it names none.
static int type_named(const char *word) {
    for (int type = 0; type < afx_bf16; type++)
        if (!strcmp(word, ga_types[type].name)) return type;
    return -1;
}

bool ga_check_kernel_name(const char *name) {
    size_t length = ga_word_length(name);
    return ga_check(length && length < GA_NAME_BYTES && !name[length], AF_ERR_ARG,
                    "the name is '%.60s'; expected 1 to %d letters, digits and underscores", name,
                    GA_NAME_BYTES - 1);
}

// Reading.

static void skip_spaces(reader *r) { r->at += strspn(r->at, " \t\r\n"); }

static bool expected(reader *r, const char *what) {
    skip_spaces(r);
    return *r->at ? ga_fail(AF_ERR_ARG, "the parameters have '%.24s'; expected %s", r->at, what)
                  : ga_fail(AF_ERR_ARG, "the parameters end early; expected %s", what);
}

static bool take(reader *r, char mark) {
    skip_spaces(r);
    return *r->at == mark && r->at++;
}

static bool read_word(reader *r, char word[GA_NAME_BYTES], const char *what) {
    skip_spaces(r);
    size_t length = ga_word_length(r->at);
    if (!length) return expected(r, what);
    if (length >= GA_NAME_BYTES) return expected(r, "a shorter word");
    snprintf(word, GA_NAME_BYTES, "%.*s", (int)length, r->at);
    r->at += length;
    return true;
}

static bool check_name(const char *name) {
    char spaced[GA_NAME_BYTES + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    bool taken =
        strstr(reserved, spaced) || type_named(name) >= 0 || !strncasecmp(name, "ga_", 3) || *name == '_';
    return ga_check(!taken && !is_digit(*name), AF_ERR_ARG,
                    "a parameter cannot be named '%s', which is a number, a type or a reserved word", name);
}

static bool read_extent(reader *r, ga_kernel_parameter *own) {
    if (own->rank == AF_MAX_DIMS) return expected(r, "at most 4 lengths");
    return read_word(r, r->lengths[own - r->signature->parameters][own->rank++], "a length");
}

static bool read_shape(reader *r, ga_kernel_parameter *own) {
    do {
        if (!read_extent(r, own)) return false;
    } while (take(r, ','));
    return take(r, ']') || expected(r, "',' or ']'");
}

static bool read_parameter(reader *r, ga_kernel_parameter *own) {
    static const char start[] = "in, out, each or a type";
    char word[GA_NAME_BYTES] = "";
    const char *before = r->at;
    if (!read_word(r, word, start)) return false;
    own->role = !strcasecmp(word, "in")     ? GA_INPUT
                : !strcasecmp(word, "out")  ? GA_RESULT
                : !strcasecmp(word, "each") ? GA_INDEX_OF_ITEM
                                            : GA_NUMBER;
    if (own->role == GA_INDEX_OF_ITEM) {
        own->type = s64;
        return read_word(r, own->name, "a name") && (take(r, '<') || expected(r, "'<'")) &&
               read_extent(r, own);
    }
    if (own->role != GA_NUMBER && (before = r->at, !read_word(r, word, "a type"))) return false;
    if (is_letter_of_type(word))
        own->letter = word[0];
    else if (type_named(word) >= 0)
        own->type = (af_dtype)type_named(word);
    else
        return r->at = before,
               expected(r, own->role == GA_NUMBER ? start : "a type such as f32, or a capital letter");
    return read_word(r, own->name, "a name") &&
           (own->role == GA_NUMBER || !take(r, '[') || read_shape(r, own));
}

// Checking.

static int parameter_named(const ga_signature *s, const char *name) {
    for (int i = 0; i < s->count; i++)
        if (!strcmp(s->parameters[i].name, name)) return i;
    return -1;
}

static bool add(ga_signature *s, const ga_kernel_parameter *own) {
    int *counts = s->counts;
    counts[own->role]++;
    bool fits = counts[GA_INPUT] + counts[GA_NUMBER] <= GA_MAX_ARGUMENTS_OF_KERNEL &&
                counts[GA_INPUT] + counts[GA_RESULT] <= GA_MAX_CUSTOM_ARRAYS &&
                counts[GA_INDEX_OF_ITEM] <= AF_MAX_DIMS && counts[GA_NAMED_LENGTH] <= GA_MAX_LENGTHS;
    if (!check_name(own->name) ||
        !ga_check(parameter_named(s, own->name) < 0, AF_ERR_ARG, "two parameters are named '%s'",
                  own->name) ||
        !ga_check(fits, AF_ERR_ARG,
                  "'%s' is one too many; a kernel has at most %d arguments, %d arrays, %d indices and %d "
                  "named lengths",
                  own->name, GA_MAX_ARGUMENTS_OF_KERNEL, GA_MAX_CUSTOM_ARRAYS, AF_MAX_DIMS, GA_MAX_LENGTHS))
        return false;
    s->parameters[s->count++] = *own;
    return true;
}

static void find_extent(ga_signature *s, ga_kernel_parameter *own, int d, const char *word) {
    enum { MOST_DIGITS = 16 }; // below 2^56, the most elements
    ga_extent *extent = &own->extents[d];
    if (is_digit(*word)) {
        char *end = NULL;
        *extent = (ga_extent){-1, strtoll(word, &end, 10)};
        ga_check(!*end && end - word <= MOST_DIGITS, AF_ERR_ARG, "'%s' is not a length", word);
        return;
    }
    if (parameter_named(s, word) < 0 && own->role == GA_INPUT) {
        ga_kernel_parameter length = {GA_NAMED_LENGTH, .type = s64};
        memcpy(length.name, word, sizeof length.name);
        add(s, &length);
    }
    extent->parameter = parameter_named(s, word);
    const ga_kernel_parameter *given = extent->parameter < 0 ? NULL : &s->parameters[extent->parameter];
    ga_check(given && (given->role == GA_NAMED_LENGTH ||
                       (given->role == GA_NUMBER && !given->letter && ga_is_integer(given->type))),
             AF_ERR_ARG, "the length '%s' of '%s' is in no input's shape, and is no integer parameter", word,
             own->name);
}

static bool has_argument_of_type(const ga_signature *s, char letter) {
    for (const ga_kernel_parameter *own = s->parameters; own < s->parameters + s->count; own++)
        if (own->letter == letter && own->role <= GA_NUMBER) return true;
    return false;
}

static void check_parameter(const ga_signature *s, const ga_kernel_parameter *own) {
    if (own->letter) {
        ga_check(has_argument_of_type(s, own->letter), AF_ERR_ARG, "no argument tells the type %c of '%s'",
                 own->letter, own->name);
        ga_check(parameter_named(s, (char[]){own->letter, 0}) < 0, AF_ERR_ARG, "%c is both a type and a name",
                 own->letter);
    }
    if (own->role == GA_INPUT || own->role == GA_RESULT)
        ga_check(s->elementwise || own->rank, AF_ERR_ARG,
                 "'%s' needs a shape, as in %s[n], since the kernel is not element-wise", own->name,
                 own->name);
}

void ga_read_signature(ga_signature *s, const char *text) {
    reader *r = ga_temp(sizeof *r);
    if (!r) return;
    r->signature = s;
    r->at = text;
    s->elementwise = true;
    for (skip_spaces(r); *r->at; skip_spaces(r)) {
        ga_kernel_parameter *own = &s->parameters[s->count];
        if (!read_parameter(r, own) || !add(s, own)) return;
        s->elementwise &= !own->rank;
        if (!take(r, ',') && *r->at && !expected(r, "','")) return;
    }
    // The inputs come first, as they name the lengths.
    for (int inputs = 1, count = s->count; inputs >= 0; inputs--)
        for (int i = 0; i < count; i++)
            for (int d = 0;
                 d < s->parameters[i].rank && (s->parameters[i].role == GA_INPUT) == inputs && !ga_failed();
                 d++)
                find_extent(s, &s->parameters[i], d, r->lengths[i][d]);
    for (int i = 0; i < s->count; i++) check_parameter(s, &s->parameters[i]);
    ga_check(s->counts[GA_RESULT], AF_ERR_ARG, "the parameters have no output, such as 'out T y'");
    if (s->elementwise)
        ga_check(s->counts[GA_INPUT], AF_ERR_ARG, "an element-wise kernel needs an input, such as 'in T x'");
    else
        ga_check(s->counts[GA_INDEX_OF_ITEM], AF_ERR_ARG,
                 "a kernel with shapes needs an index, such as 'each i < n'");
}
