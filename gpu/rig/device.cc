// Start-up, devices and contexts. The rig has two devices, which share their memory.
#include <cstring>
#include <sstream>

#include "rig.h"

namespace {

std::recursive_mutex turns;
CUresult first_fault = CUDA_SUCCESS;
std::vector<int> visible;
thread_local CUcontext current;

CUcontext primary() { return (CUcontext)&visible; }

CUresult check(CUdevice device) {
    return device >= 0 && device < (int)visible.size() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

} // namespace

int rig::live;

rig::Call::Call() : turn(turns), status(first_fault) {
    if (!current) status = refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
}

void rig::fault(CUresult status, const std::string &why) {
    if (!faulted()) first_fault = refuse(status, why);
}

bool rig::faulted() { return first_fault != CUDA_SUCCESS; }

int rig::setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

CUresult cuInit(unsigned flags) {
    std::lock_guard turn(turns);
    if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    std::istringstream names(list ? list : "0,1");
    visible.clear();
    for (std::string name; getline(names, name, ',') && (name == "0" || name == "1");) visible.push_back(stoi(name));
    return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
    *text = status == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "refused by the test rig";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = rig::setting("RIG_DRIVER_VERSION", 13000);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = visible.size();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { return check(*device = ordinal); }

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
    if (CUresult status = check(device)) return status;
    snprintf(name, room, "test rig %d, no GPU", visible[device]);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *id, CUdevice device) {
    if (CUresult status = check(device)) return status;
    memset(id, 'r' + visible[device], sizeof *id);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    int capability = rig::setting("RIG_CAPABILITY", 90);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = capability / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = capability % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 132; break;
    default: return rig::refuse(CUDA_ERROR_INVALID_VALUE, "an attribute that the rig does not model");
    }
    return check(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = primary();
    return check(device);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    if (context && context != primary()) return CUDA_ERROR_INVALID_CONTEXT;
    current = context;
    return CUDA_SUCCESS;
}
