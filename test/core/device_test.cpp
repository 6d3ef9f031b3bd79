// Backends, devices, errors and events.
#include <cstring>
#include <thread>

#include "support/harness.h"

namespace {

std::string taken(char *text) {
    std::string copy = text;
    af_free_host(text);
    return copy;
}

TEST(Backend, EachIsAvailableOrSaysWhyNot) {
    af_backend usual = active_backend();
    int available = 0;
    unsigned count = 0;
    ASSERT_OK(af_get_available_backends(&available));
    ASSERT_OK(af_get_backend_count(&count));
    EXPECT_EQ(count, static_cast<unsigned>(__builtin_popcount(available)));
    for (af_backend backend : {AF_BACKEND_CPU, AF_BACKEND_CUDA, AF_BACKEND_OPENCL}) {
        char *text = nullptr;
        ASSERT_OK(afx_backend_report(&text, backend));
        EXPECT_NE(taken(text).find(available & backend ? "device 0" : "nstall"), std::string::npos);
        EXPECT_EQ(af_setBackend(backend), available & backend ? AF_SUCCESS : AF_ERR_LOAD_LIB);
    }
    EXPECT_ERROR(AF_ERR_LOAD_LIB, af_set_backend(AF_BACKEND_ONEAPI));
    EXPECT_ERROR(AF_ERR_ARG, af_set_backend(static_cast<af_backend>(3)));
    ASSERT_OK(af_set_backend(AF_BACKEND_DEFAULT));
    EXPECT_EQ(active_backend(), usual);
}

TEST(Backend, AnArrayOfAnotherIsRefusedButReleased) {
    af_backend usual = active_backend(), own = AF_BACKEND_DEFAULT;
    if (usual == AF_BACKEND_CPU) GTEST_SKIP() << "the other backends' runs cover this";
    Array x(column(f32, {1, 2}));
    ASSERT_OK(af_set_backend(AF_BACKEND_CPU));
    EXPECT_ERROR_SAYING(AF_ERR_ARR_BKND_MISMATCH, "CPU is active", af_sin(out, x));
    EXPECT_OK(af_get_backend_id(&own, x));
    EXPECT_EQ(own, usual);
    std::thread([&] { EXPECT_EQ(active_backend(), usual); }).join();
    x.reset();
    ASSERT_OK(af_set_backend(usual));
    EXPECT_EQ(locked_buffers(), 0U);
}

TEST(Device, DescribesItself) {
    char *text = nullptr, name[64], platform[10], toolkit[64], compute[10];
    ASSERT_OK(af_info_string(&text, false));
    ASSERT_OK(af_device_info(name, platform, toolkit, compute));
    std::string info = taken(text);
    EXPECT_EQ(info.rfind(std::string("ArrayFire v3.10.0 (") + platform + ", 64-bit Linux, build ", 0), 0U)
        << info;
    EXPECT_NE(info.find("\n[0] "), std::string::npos);
    EXPECT_NE(info.find(name), std::string::npos);
}

TEST(Device, RefusesANumberThatItDoesNotHave) {
    int count = 0, active = -1;
    bool half = false;
    ASSERT_OK(af_get_device_count(&count));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "af_set_device: device is", af_set_device(count));
    EXPECT_ERROR(AF_ERR_ARG, af_set_device(-1));
    EXPECT_ERROR(AF_ERR_ARG, af_sync(count));
    EXPECT_ERROR(AF_ERR_ARG, af_get_half_support(&half, count));
    ASSERT_OK(af_get_device(&active));
    EXPECT_EQ(active, 0);
}

TEST(Device, AnArrayMovesToTheActiveOne) {
    int count = 0, device = -1;
    ASSERT_OK(af_get_device_count(&count));
    if (count < 2) GTEST_SKIP() << "the backend has one device";
    Array x(column(f32, {1, 2}), Form::lazy), sum;
    ASSERT_OK(af_set_device(1));
    EXPECT_OK(af_add(sum.out(), x, x, false));
    EXPECT_OK(af_get_device_id(&device, sum));
    ASSERT_OK(af_set_device(0));
    EXPECT_EQ(device, 1);
    EXPECT_SAME(sum, column(f32, {2, 4}));
}

TEST(Error, IsReadOnceAndOnlyByItsThread) {
    ASSERT_EQ(af_eval(nullptr), AF_ERR_ARG);
    std::thread([] { EXPECT_EQ(last_error(), ""); }).join();
    char *text = nullptr;
    dim_t length = 0;
    af_get_last_error(&text, &length);
    EXPECT_EQ(length, static_cast<dim_t>(strlen(text)));
    EXPECT_EQ(taken(text), "af_eval: in is null");
    af_get_last_error(&text, &length);
    EXPECT_TRUE(!text && !length);
    af_get_last_error(&text, nullptr);
    EXPECT_EQ(taken(text), "");
    EXPECT_STREQ(af_err_to_string(AF_ERR_NO_MEM), "Out of memory");
}

TEST(Event, IsMarkedAwaitedAndDeletedOnce) {
    af_event event = nullptr;
    ASSERT_OK(af_create_event(&event));
    EXPECT_OK(af_block_event(event));
    EXPECT_OK(af_mark_event(event));
    std::thread([&] { EXPECT_OK(af_enqueue_wait_event(event)); }).join();
    EXPECT_OK(af_block_event(event));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_eval(event));
    EXPECT_OK(af_delete_event(event));
    EXPECT_ERROR(AF_ERR_ARG, af_delete_event(event));
    EXPECT_ERROR(AF_ERR_ARG, af_mark_event(event));
}

TEST(Stats, WritesNoMoreThanTheCallerHas) {
    afx_stats older = {offsetof(afx_stats, streams), 0, 0, 0, 0, 77, 77, 0, 0, 0, 0, 0};
    ASSERT_OK(afx_get_stats(&older));
    EXPECT_TRUE(older.streams == 77 && older.handles == 77);
    older.size = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "AFX_STATS_INIT", afx_get_stats(&older));
}

TEST(KernelCache, ItsFolderIsReadWithinTheBuffer) {
    size_t length = 0, few = 0;
    ASSERT_OK(af_get_kernel_cache_directory(&length, nullptr));
    std::vector<char> path(length, '?');
    ASSERT_OK(af_get_kernel_cache_directory(&length, path.data()));
    EXPECT_EQ(strlen(path.data()) + 1, length);
    EXPECT_ERROR(AF_ERR_SIZE, af_get_kernel_cache_directory(&few, path.data()));
    EXPECT_ERROR(AF_ERR_ARG, af_set_kernel_cache_directory("", 1));
}

} // namespace
