#include "ops/custom/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"

enum {
    MOST_BYTES = 256 << 10, // of a body, which is thousands of lines
    // Operations that a call or a loop counts as. It only guides the planner.
    CALL_OPERATIONS = 20,
    LOOP_OPERATIONS = 200,
};

// The body.

typedef struct {
    ga_kernel_text *kernel;
    const char *at;
    int line, depth;
} scanner;

static void refuse(const scanner *s, const char *why) {
    ga_fail(AF_ERR_ARG, GA_CUSTOM_FILE "%s>:%d: %s", s->kernel->name, s->line, why);
}

static bool is_word(const char *at, size_t length, const char *word) {
    return length == strlen(word) && !strncmp(at, word, length);
}

static void copy_word(scanner *s, size_t length) {
    static const char *const renamed[][2] = {
        {"min", "ga_lesser"}, {"max", "ga_greater"}, {"abs", "ga_magnitude"}};
    ga_kernel_text *kernel = s->kernel;
    const char *word = s->at, *after = s->at += length;
    bool called = after[strspn(after, " \t\r\n")] == '(';
    if (is_word(word, length, "return") && kernel->signature.elementwise)
        refuse(s, "an element-wise kernel cannot return; it assigns to its outputs");
    if (is_word(word, length, "_Pragma")) refuse(s, "a kernel cannot have a _Pragma");
    if (is_word(word, length, "for") || is_word(word, length, "while"))
        kernel->operations += LOOP_OPERATIONS;
    else if (called && !is_word(word, length, "if"))
        kernel->operations += CALL_OPERATIONS;
    for (int i = 0; i < GA_LENGTH(renamed) && called; i++)
        if (is_word(word, length, renamed[i][0])) word = renamed[i][1], length = strlen(word);
    ga_append(&kernel->body, word, length);
}

// It becomes spaces.
static void copy_comment(scanner *s) {
    bool block = s->at[1] == '*';
    const char *end = block ? strstr(s->at + 2, "*/") : s->at + strcspn(s->at, "\r\n");
    if (!end) refuse(s, "a comment is never closed");
    for (; end && s->at < end + (block ? 2 : 0); s->at++) {
        s->line += *s->at == '\n';
        ga_append(&s->kernel->body, *s->at == '\n' ? "\n" : " ", 1);
    }
}

static void copy_mark(scanner *s) {
    const char *at = s->at++;
    // The pairs are other spellings of braces and of '#'.
    bool disguised =
        !strncmp(at, "??", 2) || !strncmp(at, "<%", 2) || !strncmp(at, "%>", 2) || !strncmp(at, "%:", 2);
    if (*at == '#') refuse(s, "a kernel cannot have directives, such as #include and #define");
    if (strchr("\"'\\", *at) || disguised) refuse(s, "a kernel cannot have strings, characters or escapes");
    s->depth += (*at == '{') - (*at == '}');
    if (s->depth < 0) refuse(s, "this '}' closes nothing");
    s->line += *at == '\n';
    s->kernel->operations += strchr("+-*/%<>&|^?", *at) != NULL;
    ga_append(&s->kernel->body, at, 1);
}

void ga_read_body(ga_kernel_text *kernel, const char *body) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    scanner s = {kernel, body, 1, 0};
    if (!strncmp(body, byte_order_mark, strlen(byte_order_mark))) s.at += strlen(byte_order_mark);
    ga_check(strnlen(body, MOST_BYTES + 1) <= MOST_BYTES, AF_ERR_ARG, "the body has over %d bytes",
             MOST_BYTES);
    ga_append(&kernel->body, "", 0);
    while (*s.at && !ga_failed()) {
        size_t length = ga_word_length(s.at);
        if (length)
            copy_word(&s, length);
        else if (s.at[0] == '/' && (s.at[1] == '/' || s.at[1] == '*'))
            copy_comment(&s);
        else
            copy_mark(&s);
    }
    if (s.depth > 0) refuse(&s, "a '{' is never closed");
}

// The functions around it.

typedef struct {
    ga_text *text;
    const ga_kernel_text *kernel;
    const af_dtype *letters;
} writer;

#define put(...) ga_printf(w->text, __VA_ARGS__)
#define FOR_EACH(own, wanted)                                                                                \
    for (const ga_kernel_parameter *own = w->kernel->signature.parameters;                                   \
         (own) < w->kernel->signature.parameters + w->kernel->signature.count; (own)++)                      \
        if (wanted)

af_dtype ga_type_in_body(const ga_kernel_parameter *parameter, const af_dtype letters[GA_LETTERS]) {
    af_dtype type = parameter->letter ? letters[parameter->letter - 'A'] : parameter->type;
    return type == f16 ? f32 : type;
}

static const char *type_of(const writer *w, const ga_kernel_parameter *own) {
    return ga_types[ga_type_in_body(own, w->letters)].name;
}
static const char *compute_type_of(const writer *w, const ga_kernel_parameter *own) {
    return ga_types[ga_types[ga_type_in_body(own, w->letters)].compute].name;
}
static int number_of(const writer *w, const ga_kernel_parameter *own) {
    return (int)(own - w->kernel->signature.parameters);
}

static void put_body(const writer *w) {
    uint32_t defined = 0;
    for (int type = 0; type < GA_TYPES; type++)
        if (!ga_is_half(type))
            put(ga_types[type].part == f64 ? "#ifndef GA_NO_DOUBLES\ntypedef ga_%s %s;\n#endif\n"
                                           : "typedef ga_%s %s;\n",
                ga_types[type].name, ga_types[type].name);
    FOR_EACH(own, own->letter && !(defined >> (own->letter - 'A') & 1)) {
        defined |= 1U << (own->letter - 'A');
        put("typedef ga_%s %c;\n", type_of(w, own), own->letter);
    }
    put("{\n#line 1 \"" GA_CUSTOM_FILE "%s>\"\n%s\n}\n#line 1 \"gpuarray\"\n", w->kernel->name,
        w->kernel->body.data);
}

// GA_SYMBOL stands for the function's name.
static void put_elementwise(const writer *w) {
    int count = 0;
    put("struct GA_SYMBOL {\n");
    FOR_EACH(own, own->role == GA_RESULT) put("ga_%s out%d;\n", compute_type_of(w, own), count++);
    put("};\nGA_FN struct GA_SYMBOL GA_SYMBOL(");
    count = 0;
    FOR_EACH(own, own->role <= GA_NUMBER) put("%sga_%s %s", count++ ? ", " : "", type_of(w, own), own->name);
    put(") {\n");
    FOR_EACH(own, own->role == GA_RESULT) put("ga_%s %s = {0};\n", type_of(w, own), own->name);
    put_body(w);
    put("struct GA_SYMBOL ga_results = {");
    FOR_EACH(own, own->role == GA_RESULT) put("%s, ", own->name);
    put("};\nreturn ga_results;\n}\n");
}

static void put_elementwise_item(const writer *w) {
    int count = 0;
    put("GA_FN void GA_JOIN(GA_SYMBOL, _f32)(ga_s64 i, GA_GLOBAL void *out");
    FOR_EACH(own, own->role <= GA_NUMBER)
    put(", GA_GLOBAL const ga_%s *in%d", compute_type_of(w, own), number_of(w, own));
    put(", ga_s64 wanted) {\nstruct GA_SYMBOL results = GA_SYMBOL(");
    FOR_EACH(own, own->role <= GA_NUMBER) put("%sin%d[i]", count++ ? ", " : "", number_of(w, own));
    put(");\n");
    count = 0;
    FOR_EACH(own, own->role == GA_RESULT) {
        if (count < w->kernel->signature.counts[GA_RESULT] - 1) put("if (wanted == %d) ", count);
        put("((GA_GLOBAL ga_%s *)out)[i] = results.out%d;\n", compute_type_of(w, own), count++);
        if (count < w->kernel->signature.counts[GA_RESULT]) put("else ");
    }
    put("}\n");
}

static void put_extent(const writer *w, const ga_extent *extent) {
    if (extent->parameter < 0)
        put("(ga_s64)%lld", extent->fixed);
    else
        put("ga_number%d", extent->parameter);
}

// a(i, j) stands for an element.
static void put_accessor(const writer *w, const ga_kernel_parameter *own) {
    put("#undef %s\n#define %s(", own->name, own->name);
    for (int d = 0; d < own->rank; d++) put(d ? ", ga_%d" : "ga_%d", d);
    put(") ga_array%d[(ga_0)", number_of(w, own));
    for (int d = 1; d < own->rank; d++) {
        put(" + ");
        put_extent(w, &own->extents[d - 1]);
        put(" * ((ga_%d)", d);
    }
    put("%.*s]\n", own->rank - 1, ")))");
}

static void put_array(const writer *w, const ga_kernel_parameter *own, const char *before) {
    put("%sGA_GLOBAL %sga_%s *", before, own->role == GA_INPUT ? "const " : "", type_of(w, own));
}

static void put_general_item(const writer *w) {
    int indices = w->kernel->signature.counts[GA_INDEX_OF_ITEM];
    FOR_EACH(own, own->role == GA_INPUT || own->role == GA_RESULT) put_accessor(w, own);
    put("GA_FN void GA_JOIN(GA_SYMBOL, _f32)(ga_s64 ga_index");
    for (int inputs = 0; inputs < 2; inputs++) FOR_EACH(own, own->role == (inputs ? GA_INPUT : GA_RESULT)) {
            put_array(w, own, ", ");
            put("__restrict__ ga_array%d", number_of(w, own));
        }
    FOR_EACH(own, own->role == GA_NUMBER || own->role == GA_NAMED_LENGTH)
    put(", ga_s64 ga_number%d", number_of(w, own));
    put(") {\n");
    FOR_EACH(own, true) {
        af_dtype type = ga_type_in_body(own, w->letters);
        if (own->role == GA_INPUT || own->role == GA_RESULT) {
            put_array(w, own, "");
            put("const %s = ga_array%d;\n", own->name, number_of(w, own));
        } else if (own->role != GA_INDEX_OF_ITEM) {
            put("const ga_%s %s = %s(ga_number%d);\n", type_of(w, own), own->name,
                type == f32   ? "ga_from_number_f32"
                : type == f64 ? "ga_from_number_f64"
                              : "",
                number_of(w, own));
        } else if (--indices) {
            put("const ga_s64 %s = ga_index %% ", own->name);
            put_extent(w, own->extents);
            put(";\nga_index /= ");
            put_extent(w, own->extents);
            put(";\n");
        } else {
            put("const ga_s64 %s = ga_index;\n", own->name);
        }
    }
    put_body(w);
    put("}\n");
}

void ga_write_custom(ga_custom *custom, const ga_kernel_text *kernel, const af_dtype letters[GA_LETTERS]) {
    const ga_signature *signature = &kernel->signature;
    const int *counts = signature->counts;
    ga_text functions = {0}, whole = {0};
    const writer w = {&functions, kernel, letters};
    if (signature->elementwise) put_elementwise(&w);
    (signature->elementwise ? put_elementwise_item : put_general_item)(&w);
    if (!ga_failed()) {
        // The same in every process, for the cache on disk. A fused kernel may have the text several times.
        snprintf(custom->symbol, sizeof custom->symbol, "ga_custom%016llx",
                 (unsigned long long)ga_hash(functions.data, functions.length));
        ga_printf(
            &whole,
            "#include \"kernels/custom.h\"\n#ifndef has_%s\n#define has_%s\n#define GA_SYMBOL %s\n#undef T\n"
            "#undef OP\n%s#include \"kernels/generic.h\"\n#undef GA_SYMBOL\n#endif\n",
            custom->symbol, custom->symbol, custom->symbol, functions.data);
    }
    free(functions.data);
    custom->text = whole.data;
    custom->operations = kernel->operations;
    memcpy(custom->name, kernel->name, sizeof kernel->name);
    custom->item = (ga_item){custom->name, .types = GA_F32 | GA_HEAVY,
                             .outputs = 1, .inputs = counts[GA_INPUT] + counts[GA_NUMBER],
                             .numbers = 1, .custom = custom};
    if (signature->elementwise) return;
    custom->item.outputs = counts[GA_RESULT];
    custom->item.inputs = counts[GA_INPUT];
    custom->item.numbers = counts[GA_NUMBER] + counts[GA_NAMED_LENGTH];
}
