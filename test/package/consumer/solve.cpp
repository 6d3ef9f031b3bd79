// An ArrayFire program: it solves a system, and says on which backend.
#include <arrayfire.h>
#include <cstdio>

int main() {
    af::array a = af::constant(1, 2, 2);
    a(0, 0) = 4;
    a.col(1).row(1) += 2;
    const af::array b = {6.f, 7.f};
    const af::array x = af::solve(a, b);
    if (af::max<float>(af::abs(x - af::array{1.f, 2.f})) > 1e-5) return 1;
    try {
        af::matmul(b, a);
        return 1;
    } catch (const af::exception &e) {
        if (e.err() != AF_ERR_SIZE) return 1;
    }
    const af::Backend backend = af::getBackendId(x);
    std::printf("%s %lld rows\n",
                backend == AF_BACKEND_CPU      ? "CPU"
                : backend == AF_BACKEND_OPENCL ? "OpenCL"
                                               : "CUDA",
                x.dims(0));
}
