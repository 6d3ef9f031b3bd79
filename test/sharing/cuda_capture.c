// Working while the program captures a CUDA graph, or keeps a stream of its own busy.
#include <af/cuda.h>

#include <dlfcn.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "io/dlpack.h"
#include "threads/support.h"

enum { BLOCKING, NON_BLOCKING };
enum { GLOBAL_MODE = 0, NOT_READY = 600, COUNT = 1000 };

// Declared here so that the test builds without the toolkit. Each gives 0 or an error.
static struct {
    int (*create)(cudaStream_t *stream, unsigned flags);
    int (*destroy)(cudaStream_t stream);
    int (*query)(cudaStream_t stream);
    int (*synchronize)(cudaStream_t stream);
    int (*fill)(void *memory, unsigned value, size_t count, cudaStream_t stream);
    int (*call)(cudaStream_t stream, void (*function)(void *), void *argument);
    int (*begin_capture)(cudaStream_t stream, int mode);
    int (*end_capture)(cudaStream_t stream, void **graph);
    int (*exchange_mode)(int *mode);
    int (*nodes)(void *graph, void **nodes, size_t *count);
    int (*destroy_graph)(void *graph);
} cuda;

// Computing makes the primary context current.
static bool use_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    cuda.create = dlsym(driver, "cuStreamCreate");
    cuda.destroy = dlsym(driver, "cuStreamDestroy_v2");
    cuda.query = dlsym(driver, "cuStreamQuery");
    cuda.synchronize = dlsym(driver, "cuStreamSynchronize");
    cuda.fill = dlsym(driver, "cuMemsetD32Async");
    cuda.call = dlsym(driver, "cuLaunchHostFunc");
    cuda.begin_capture = dlsym(driver, "cuStreamBeginCapture_v2");
    cuda.end_capture = dlsym(driver, "cuStreamEndCapture");
    cuda.exchange_mode = dlsym(driver, "cuThreadExchangeStreamCaptureMode");
    cuda.nodes = dlsym(driver, "cuGraphGetNodes");
    cuda.destroy_graph = dlsym(driver, "cuGraphDestroy");
    return computes(1);
}

// The capture must be valid, and hold only what the test gave it.
#define END_CAPTURE(stream, expected) end_capture(stream, expected, __LINE__)
static void end_capture(cudaStream_t stream, size_t expected, int line) {
    void *graph = NULL;
    size_t count = 0;
    int result = cuda.end_capture(stream, &graph);
    if (!test_check(!result, __FILE__, line, "the capture ended with error %d", result)) return;
    test_check(!cuda.nodes(graph, NULL, &count) && count == expected, __FILE__, line, "%zu nodes", count);
    cuda.destroy_graph(graph);
}

static atomic_bool released;

static void wait_for_release(void *milliseconds) {
    for (int i = 0; i < *(int *)milliseconds && !released; i++) usleep(1000);
}

// Keeps a stream busy until `released` is set, or the time has passed.
static bool hold(cudaStream_t stream, int milliseconds) {
    static int limit;
    limit = milliseconds;
    released = false;
    return CHECK(!cuda.call(stream, wait_for_release, &limit));
}

static void use_libraries(void) {
    afx_begin();
    af_array ones = afx_constant(1, afx_dims(64, 64), f32);
    af_array twos = afx_mul(afx_identity(afx_dims(64, 64), f32), 2);
    af_array csr = afx_create_sparse_array_from_dense(ones, AF_STORAGE_CSR);
    CHECK(afx_min_all(afx_matmul(ones, ones, AF_MAT_NONE, AF_MAT_NONE)) == 64);
    CHECK(afx_min_all(afx_matmul(csr, afx_constant(1, afx_dims(64), f32), AF_MAT_NONE, AF_MAT_NONE)) == 64);
    CHECK(afx_max_all(afx_inverse(twos, AF_MAT_NONE)) == 0.5);
    af_array images = afx_moddims(ones, afx_dims(4, 4, 4, 64));
    CHECK(afx_min_all(afx_convolve2_nn(images, images, afx_dims(1, 1), afx_dims(0, 0), afx_dims(1, 1))) ==
          64);
    END_SCOPE();
}

static bool transforms(dim_t length) {
    afx_begin();
    double peak = afx_max_all(afx_abs(afx_fft(afx_constant(1, afx_dims(length), c32), 1, 0)));
    return afx_end() == AF_SUCCESS && CHECK(fabs(peak - (double)length) < 0.01);
}

// Allocates, frees, loads a kernel, makes handles, waits, and runs both kinds of DLPack deleter.
static void do_everything(int index) {
    static atomic_int rounds;
    ga_dl_plain *tensor = NULL;
    af_array same = NULL;
    af_event event = NULL;
    void *pinned = NULL;
    use_libraries();
    afx_begin();
    af_array x = afx_range(afx_dims(COUNT), 0, s32);
    int steps = ++rounds + index;
    for (int i = 0; i < steps; i++) x = afx_add(x, 1);
    CHECK(afx_min_all(x) == steps);
    OK(afx_to_dlpack(&tensor, x, NULL));
    if (tensor && OK(afx_from_dlpack(&same, tensor, NULL))) CHECK(afx_min_all(same) == steps);
    OK(af_release_array(same));
    END_SCOPE();
    CHECK(OK(af_create_event(&event)) && OK(af_mark_event(event)) && OK(af_block_event(event)));
    CHECK(OK(af_delete_event(event)) && OK(af_alloc_pinned(&pinned, 1 << 20)) && OK(af_free_pinned(pinned)));
    CHECK(OK(af_sync(-1)) && OK(af_device_gc()));
}

TEST(Capture, OfTheProgramsOwnStreamAndOurWorkBothSucceed) {
    REQUIRE(use_driver());
    for (unsigned kind = BLOCKING; kind <= NON_BLOCKING; kind++) {
        cudaStream_t stream = NULL;
        REQUIRE(!cuda.create(&stream, kind) && !cuda.begin_capture(stream, GLOBAL_MODE));
        run_threads(2, do_everything);
        do_everything(0);
        END_CAPTURE(stream, 0);
        CHECK(!cuda.destroy(stream));
    }
    int mode = GLOBAL_MODE;
    CHECK(!cuda.exchange_mode(&mode) && mode == GLOBAL_MODE);
}

TEST(Capture, SurvivesANewFftPlan) {
    cudaStream_t blocking = NULL, free_running = NULL;
    REQUIRE(use_driver() && !cuda.create(&blocking, BLOCKING) && !cuda.create(&free_running, NON_BLOCKING));
    REQUIRE(!cuda.begin_capture(free_running, GLOBAL_MODE));
    CHECK(transforms(360));
    END_CAPTURE(free_running, 0);

    REQUIRE(!cuda.begin_capture(blocking, GLOBAL_MODE));
    CHECK(transforms(360));
    CHECK(!transforms(720) && strstr(afx_error_message(), "being captured"));
    END_CAPTURE(blocking, 0);
    CHECK(transforms(720) && !cuda.destroy(blocking) && !cuda.destroy(free_running));
}

static af_array shared;

static void read_and_sync(int index) {
    double sum = 0;
    OK(af_sum_all(&sum, NULL, shared));
    CHECK_THAT(sum == 3 * COUNT, "thread %d has %g", index, sum);
    CHECK(OK(af_sync(-1)) && OK(af_device_gc()));
}

#define REFUSED(call) GIVES(AF_ERR_NOT_SUPPORTED, "being captured", call)

// The thread's work goes to `stream`, which capturing `captured` closes to it.
static void refuse_work(cudaStream_t stream, cudaStream_t captured) {
    afx_begin();
    af_array square = afx_eval(afx_identity(afx_dims(64, 64), f32)), pending = afx_add(square, 1), out = NULL;
    af_event event = NULL;
    void *memory = NULL;
    float one = 1;
    shared = afx_eval(afx_range(afx_dims(COUNT), 0, u32));
    CHECK(OK(af_create_event(&event)) && OK(af_get_device_ptr(&memory, shared)));
    // This write is still to run when the capture begins.
    CHECK(hold(stream, 200) && !cuda.fill(memory, 3, COUNT, stream) && OK(af_unlock_array(shared)));

    CHECK(!cuda.begin_capture(captured, GLOBAL_MODE));
    REFUSED(af_eval(pending));
    REFUSED(af_create_array(&out, &one, afx_dims(1), f32));
    REFUSED(af_get_scalar(&one, square));
    OK(af_matmul(&out, square, square, AF_MAT_NONE, AF_MAT_NONE));
    REFUSED(af_eval(out));
    CHECK(OK(af_release_array(out)) && OK(af_fft(&out, square, 1, 0)));
    REFUSED(af_eval(out));
    OK(af_release_array(out));
    REFUSED(af_mark_event(event));
    REFUSED(af_enqueue_wait_event(event));
    run_threads(2, read_and_sync);
    // The program's own work on an array's memory may be captured.
    CHECK(OK(af_get_device_ptr(&memory, shared)) && !cuda.fill(memory, 4, COUNT, captured));
    CHECK(OK(af_unlock_array(shared)) && OK(af_sync(-1)));
    END_CAPTURE(captured, 1);

    CHECK(afx_sum_all(pending) == 64 * 64 + 64 && afx_max_all(shared) == 3);
    OK(af_delete_event(event));
    END_SCOPE();
}

TEST(Capture, OfTheStreamThatWeWorkOnRefusesWorkAndStaysValid) {
    cudaStream_t shown = NULL, lent = NULL;
    REQUIRE(use_driver() && OK(afcu_get_stream(&shown, 0)) && !cuda.create(&lent, BLOCKING));
    refuse_work(shown, shown);
    OK(afx_set_cuda_stream(lent));
    refuse_work(lent, lent);
    OK(afx_set_cuda_stream(NULL));
    refuse_work(NULL, lent);
    CHECK(OK(afx_unset_cuda_stream()) && !cuda.destroy(lent));
}

TEST(Capture, SurvivesItsStreamBeingNamedToUs) {
    cudaStream_t stream = NULL;
    ga_dl_plain *tensor = NULL;
    af_array x = NULL, out = NULL;
    float one = 1;
    REQUIRE(use_driver() && OK(af_create_array(&x, &one, afx_dims(1), f32)));
    REQUIRE(!cuda.create(&stream, NON_BLOCKING) && !cuda.begin_capture(stream, GLOBAL_MODE));
    if (OK(afx_to_dlpack(&tensor, x, stream))) {
        REFUSED(afx_from_dlpack(&out, tensor, stream));
        tensor->deleter(tensor);
    }
    OK(afx_set_cuda_stream(stream));
    REFUSED(af_get_scalar(&one, x));
    OK(afx_unset_cuda_stream());
    END_CAPTURE(stream, 0);
    CHECK(OK(af_release_array(x)) && !cuda.destroy(stream));
}

TEST(BusyStream, DoesNotHoldUpOurWork) {
    cudaStream_t stream = NULL;
    REQUIRE(use_driver() && !cuda.create(&stream, BLOCKING));
    // The driver waits for every stream whenever it loads a module, so the first round does that.
    for (int round = 0; round < 2; round++) {
        if (round) hold(stream, 3000);
        use_libraries();
        CHECK(transforms(4096) && OK(af_sync(-1)));
    }
    CHECK(cuda.query(stream) == NOT_READY);
    released = true;
    CHECK(!cuda.synchronize(stream) && !cuda.destroy(stream));
}

TEST(BusyStream, IsWaitedForByADeleterThatWasToldOfAnother) {
    cudaStream_t stream = NULL;
    ga_dl_plain *tensor = NULL;
    REQUIRE(use_driver() && !cuda.create(&stream, NON_BLOCKING));
    afx_begin();
    af_array x = afx_range(afx_dims(COUNT), 0, u32);
    if (OK(afx_to_dlpack(&tensor, x, NULL)) && OK(af_sync(-1))) {
        CHECK(hold(stream, 200) && !cuda.fill(tensor->tensor.data, 3, COUNT, stream));
        tensor->deleter(tensor);
        CHECK(!cuda.query(stream) && afx_sum_all(x) == 3 * COUNT);
    }
    END_SCOPE();
    CHECK(!cuda.destroy(stream));
}
