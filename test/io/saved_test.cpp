// af_save_array and its readers.
#include <csignal>
#include <cstdint>
#include <thread>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/harness.h"

namespace {

template <class Number> std::string raw(Number x) { return {reinterpret_cast<const char *>(&x), sizeof x}; }

std::string header(int32_t count) { return "\1" + raw(count); }

std::string description(const std::string &key, af_dtype type, Dims dims, int64_t bytes) {
    std::string text = raw(int32_t(key.size())) + key + raw(33 + bytes) + char(type);
    for (dim_t length : dims) text += raw(length);
    return text;
}

std::string record(const std::string &key, const Tensor &x) {
    std::vector<unsigned char> data = x.bytes();
    return description(key, x.type, x.dims, int64_t(data.size())) + std::string(data.begin(), data.end());
}

// Writes past `bytes` fail, as on a full disk.
class SizeLimit {
  public:
    explicit SizeLimit(rlim_t bytes) : handler(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &own);
        rlimit lower = {bytes, own.rlim_max};
        setrlimit(RLIMIT_FSIZE, &lower);
    }
    ~SizeLimit() {
        setrlimit(RLIMIT_FSIZE, &own);
        std::signal(SIGXFSZ, handler);
    }

  private:
    void (*handler)(int);
    rlimit own{};
};

class Saved : public testing::Test {
  protected:
    int save(const char *key, af_array x, bool append) const {
        int index = -1;
        EXPECT_OK(af_save_array(&index, key, x, path, append));
        return index;
    }
    Array read(unsigned index) const {
        Array x;
        EXPECT_OK(af_read_array_index(x.out(), path, index));
        return x;
    }

    Folder folder;
    std::string name = folder.path("arrays.af");
    const char *path = name.c_str();
    const Tensor a = random_tensor(f32, {5, 4}), b = random_tensor(s16, 7);
    int index = -5;
};

TEST_F(Saved, HasArrayFiresBytesForEveryTypeAndForm) {
    std::string records;
    int count = 0;
    sweep(without(all_types(), {f16}), {0, 1, {0, 3}, {33, 17}, {4, 3, 5, 2}},
          [&](af_dtype type, Dims dims, Form form) {
              Tensor x = random_tensor(type, dims);
              std::string key = "key " + std::to_string(count);
              ASSERT_EQ(save(key.c_str(), Array(x, form), true), count);
              records += record(key, x);
              ASSERT_EQ(read_file(path), header(count + 1) + records);
              EXPECT_SAME(read(count++), x);
          });
}

TEST_F(Saved, FindsTheFirstOfEqualKeys) {
    write_file(path, header(4) + record("ab", b) + record("a", a) + record("a", b) + record("", b));
    Array x;
    ASSERT_OK(af_read_array_key(x.out(), path, "a"));
    EXPECT_SAME(x, a);
    for (auto [key, expected] : {std::pair{"ab", 0}, {"a", 1}, {"", 3}, {"A", -1}, {"abc", -1}}) {
        ASSERT_OK(af_read_array_key_check(&index, path, key));
        EXPECT_EQ(index, expected) << key;
    }
    EXPECT_ERROR_SAYING(AF_ERR_INVALID_ARRAY, "\"c\"", af_read_array_key(out, path, "c"));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "index is 4", af_read_array_index(out, path, 4));
    EXPECT_ERROR(AF_ERR_ARG, af_read_array_index(out, path, -1));
}

TEST_F(Saved, ReplacesAFileThroughALinkAndKeepsItsMode) {
    std::string target = folder.path("target");
    ASSERT_EQ(symlink("target", path), 0);
    save("a", Array(a), false);
    ASSERT_EQ(chmod(path, 0640), 0);
    EXPECT_EQ(save("b", Array(b), false), 0);
    EXPECT_EQ(read_file(target), header(1) + record("b", b));
    struct stat status {};
    ASSERT_EQ(lstat(target.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0640U);
    EXPECT_EQ(folder.files(), 2);
}

TEST_F(Saved, AFailedWriteChangesNothing) {
    Array large(Tensor(f32, 10000));
    auto fail = [&](bool append) {
        SizeLimit limit(1000);
        return af_save_array(&index, "large", large, path, append);
    };
    for (bool append : {false, true}) EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "cannot write", fail(append));
    EXPECT_EQ(folder.files(), 0);
    save("a", Array(a), false);
    for (bool append : {false, true}) {
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "cannot write", fail(append));
        EXPECT_EQ(read_file(path), header(1) + record("a", a));
        EXPECT_EQ(folder.files(), 1);
    }
    EXPECT_EQ(index, -5);
}

TEST_F(Saved, AnInterruptedAppendIsIgnoredAndThenOverwritten) {
    std::string first = record("a", a), lost = record("lost", a);
    for (size_t length : {size_t(1), size_t(20), lost.size()}) {
        write_file(path, header(1) + first + lost.substr(0, length));
        EXPECT_SAME(read(0), a);
        EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_read_array_key(out, path, "lost"));
        EXPECT_EQ(save("b", Array(b), true), 1);
        EXPECT_EQ(read_file(path), header(2) + first + record("b", b));
    }
}

TEST_F(Saved, ThreadsAppendInTurn) {
    std::array<std::array<int, 5>, 4> places{};
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int t = 0; t < 4; t++)
        threads.emplace_back([&, t] {
            for (int i = 0; i < 5; i++)
                places[t][i] = save("k", Array(column(s32, {Real(t), Real(i)})), true);
        });
    for (std::thread &thread : threads) thread.join();
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < 5; i++) EXPECT_SAME(read(places[t][i]), column(s32, {Real(t), Real(i)}));
}

TEST_F(Saved, RefusesAFileCutOffAtAnyByte) {
    std::string whole = header(1) + record("a", a);
    ASSERT_GT(whole.size(), 100U);
    for (size_t length = 0; length < whole.size(); length++) {
        write_file(path, whole.substr(0, length));
        EXPECT_ERROR_SAYING(AF_ERR_ARG, length ? "cut off" : "empty", af_read_array_index(out, path, 0));
        EXPECT_ERROR(AF_ERR_ARG, af_read_array_key(out, path, "a"));
        EXPECT_ERROR(AF_ERR_ARG, af_read_array_key_check(&index, path, "a"));
    }
    EXPECT_EQ(index, -5);
}

TEST_F(Saved, TakesNoSizeOnTrustAndAppendsToNoDamagedFile) {
    const dim_t vast = dim_t(1) << 40;
    const std::string good = record("b", b), padding(64, 'x');
    for (const std::string &bytes : {
             "\2" + raw(1) + good,
             header(-1) + good,
             header(INT32_MAX) + good,
             header(1) + raw(INT32_MAX) + padding,
             header(1) + raw(-1) + padding,
             header(1) + description("a", f32, vast, 4 * vast) + padding,
             header(1) + description("a", f32, {vast, vast}, 0) + padding,
             header(1) + description("a", f32, {-2, -2}, 16) + padding,
             header(1) + description("a", f32, 2, 12) + padding,
             header(1) + description("a", f32, 2, -100) + padding,
             header(1) + description("a", af_dtype(14), 2, 8) + padding,
             header(1) + description("a", f16, 2, 4) + padding,
         }) {
        write_file(path, bytes);
        EXPECT_ERROR_SAYING(AF_ERR_ARG, path, af_read_array_key(out, path, "a"));
        EXPECT_ERROR_SAYING(AF_ERR_ARG, path, af_save_array(&index, "a", Array(a), path, true));
        EXPECT_EQ(read_file(path), bytes);
    }
}

TEST_F(Saved, AppendsToNoFileOfAnotherFormatThoughItStartsAlike) {
    std::string counting, mask = "\1" + std::string(200, '\0'), whole = header(1) + record("a", a);
    for (int64_t i = 1; i <= 300; i++) counting += raw(i);
    for (const std::string &bytes :
         {counting, mask, raw(int64_t(1)), raw(1.0) + raw(2.0), "\1" + raw(0) + "some text", whole + whole,
          whole + "a line of a log\n", whole + record("b", b) + record("c", b)}) {
        write_file(path, bytes);
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a file of saved",
                            af_save_array(&index, "a", Array(a), path, true));
        EXPECT_EQ(read_file(path), bytes);
    }
}

TEST_F(Saved, GoesOnAfterAnInterruptedFirstAppendOrAPowerCut) {
    std::string first = record("a", a);
    for (const std::string &left : {std::string(), first.substr(0, 60), first}) {
        write_file(path, header(0) + left);
        EXPECT_EQ(save("b", Array(b), true), 0);
        EXPECT_EQ(read_file(path), header(1) + record("b", b));
    }
    write_file(path, header(1) + first + std::string(5000, '\0'));
    EXPECT_EQ(save("b", Array(b), true), 1);
    EXPECT_EQ(read_file(path), header(2) + first + record("b", b));
}

TEST_F(Saved, AppendsThroughADescriptorAndMovesItOn) {
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    std::string link = "/dev/fd/" + std::to_string(descriptor);
    EXPECT_OK(af_save_array(&index, "a", Array(a), link.c_str(), true));
    EXPECT_OK(af_save_array(&index, "b", Array(b), link.c_str(), true));
    EXPECT_EQ(write(descriptor, "end", 3), 3);
    close(descriptor);
    EXPECT_EQ(read_file(path), header(2) + record("a", a) + record("b", b) + "end");
}

TEST_F(Saved, RefusesBadArgumentsAndMakesNoFile) {
    Array x(a);
    EXPECT_ERROR(AF_ERR_TYPE, af_save_array(&index, "a", Array(Tensor(f16, 2)), path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "index", af_save_array(nullptr, "a", x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "key", af_save_array(&index, nullptr, x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "filename", af_save_array(&index, "a", x, nullptr, false));
    EXPECT_ERROR(AF_ERR_ARG, af_save_array(&index, "a", nullptr, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such",
                        af_save_array(&index, "a", x, folder.path("no/file").c_str(), false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such", af_read_array_index(out, path, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "key", af_read_array_key(out, path, nullptr));
    EXPECT_EQ(folder.files(), 0);

    ASSERT_EQ(mkfifo(path, 0600), 0);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "regular", af_save_array(&index, "a", x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "regular", af_read_array_index(out, path, 0));
}

} // namespace
