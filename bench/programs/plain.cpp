// Compiles the C file that PROGRAMS names as C++, which gives its plain form: see plain.hpp.
#include PROGRAMS
