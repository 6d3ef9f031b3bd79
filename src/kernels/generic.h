// Code that is written once for several types takes GA_TYPE, such as f32, and names things through these. A
// user's kernel may want the names for itself, so they can be undefined, and this file included again.
#define T GA_JOIN(ga_, GA_TYPE)
#define OP(name) GA_JOIN(ga_##name##_, GA_TYPE)
