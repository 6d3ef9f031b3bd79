// Devices, and the settings of the kernel cache and the planner.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/entry.h"
#include "core/disk_cache.h"
#include "core/lease.h"
#include "exec/faults.h"
#include "exec/trim.h"

af_err af_init(void) {
    GA_BEGIN();
    ga_current();
    return ga_end();
}

static ga_text info_text(void) {
    ga_text text = {0};
    const ga_platform *platform = ga_active_platform();
    if (!platform) return text;
    ga_printf(&text, "ArrayFire v%s (%s, 64-bit Linux, build %s)\n", AF_VERSION, platform->backend->name,
              af_get_revision());
    for (int i = 0; i < platform->count; i++) {
        const ga_device *device = ga_device_of(platform, i);
        if (!device) break;
        ga_printf(&text, i == ga_active_device() ? "[%d] " : "-%d- ", i);
        ga_printf(&text, "%s: %s, %zu MB, %s\n", device->platform, device->name, device->memory >> 20,
                  device->toolkit);
    }
    return text;
}

af_err af_info(void) {
    GA_BEGIN();
    ga_text text = info_text();
    if (text.data && !ga_failed()) fputs(text.data, stdout);
    free(text.data);
    return ga_end();
}

af_err af_info_string(char **str, bool verbose) {
    GA_BEGIN();
    (void)verbose;
    ga_text text = info_text();
    return ga_return_text(str, &text);
}

static void copy_name(char *to, const char *from, int size) {
    if (to) snprintf(to, (size_t)size, "%.*s", size - 1, from);
}

af_err af_device_info(char *d_name, char *d_platform, char *d_toolkit, char *d_compute) {
    GA_BEGIN();
    const ga_device *device = ga_device_of(ga_active_platform(), ga_active_device());
    if (!device) return ga_end();
    copy_name(d_name, device->name, 64);
    copy_name(d_platform, ga_active_platform()->backend->name, 10);
    copy_name(d_toolkit, device->toolkit, 64);
    copy_name(d_compute, device->compute, 10);
    return ga_end();
}

af_err af_get_device_count(int *num_of_devices) {
    GA_BEGIN();
    const ga_platform *platform = ga_active_platform();
    return platform ? ga_return_value(num_of_devices, platform->count) : ga_end();
}

af_err af_get_device(int *device) {
    GA_BEGIN();
    int active = ga_active_device();
    return ga_return_value(device, active);
}

af_err af_set_device(int device) {
    GA_BEGIN();
    ga_choose_device(device);
    return ga_end();
}

af_err af_get_dbl_support(bool *available, int device) {
    GA_BEGIN();
    const ga_device *chosen = ga_device_of(ga_active_platform(), device);
    return chosen ? ga_return_value(available, chosen->doubles) : ga_end();
}

// f16 is computed in f32, so every device has it.
af_err af_get_half_support(bool *available, int device) {
    GA_BEGIN();
    ga_device_of(ga_active_platform(), device);
    return ga_return_value(available, true);
}

af_err af_sync(int device) {
    GA_BEGIN();
    ga_platform *platform = ga_active_platform();
    if (device == -1) device = ga_active_device();
    ga_context *context = ga_device_of(platform, device) ? platform->contexts[device] : NULL;
    ga_issue_owed(context, true);
    ga_sync(context);
    if (context && !ga_failed()) ga_report_faults(context);
    return ga_end();
}

af_err af_set_kernel_cache_directory(const char *path, int override_env) {
    GA_BEGIN();
    if (ga_given(path) && ga_check(*path, AF_ERR_ARG, "path is empty"))
        ga_disk_set_folder(path, override_env);
    return ga_end();
}

af_err af_get_kernel_cache_directory(size_t *length, char *path) {
    GA_BEGIN();
    ga_text folder = {0};
    ga_append(&folder, "", 0);
    ga_disk_folder(&folder);
    if (ga_given(length) && folder.data) {
        // ArrayFire's callers may leave out the terminator's byte.
        if (!path)
            *length = folder.length + 1;
        else if (ga_check(*length >= folder.length, AF_ERR_SIZE, "length is %zu, but the path has %zu bytes",
                          *length, folder.length))
            memcpy(path, folder.data, folder.length + (*length > folder.length));
    }
    free(folder.data);
    return ga_end();
}

af_err af_get_max_jit_len(int *length) {
    GA_BEGIN();
    int height = *ga_max_height();
    return ga_return_value(length, height);
}

af_err af_set_max_jit_len(int length) {
    GA_BEGIN();
    int *height = ga_max_height();
    if (ga_check(length > 0, AF_ERR_ARG, "length is %d; expected more than 0", length)) *height = length;
    return ga_end();
}
