// Preloaded in front of the OpenCL loader, this turns the first device into "Mock", of an untested driver.
//   MOCK_GPU, MOCK_NO_FLOAT64   it is a GPU; it lacks float64
//   MOCK_VERSION=TEXT           its version of OpenCL
//   MOCK_GROUP=N                the device's largest work-group
//   MOCK_KERNEL_GROUP=N         each kernel's largest work-group
//   MOCK_ADDRESS_BITS=N         the width of its size_t, which limits the work-items of a launch
//   MOCK_LAUNCH=WORD            in place of running a kernel: skip, refuse for lack of memory, abort, kill itself, or
//                               interrupt its parent and hang
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name)*)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static int is_mock(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id first = NULL;
    REAL(clGetPlatformIDs)(1, &platform, NULL);
    REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    return device == first;
}

static size_t number(const char* name) { return getenv(name) != NULL ? strtoul(getenv(name), NULL, 10) : 0; }

static cl_int give_text(const char* text, void* answer, size_t* size) {
    if (answer != NULL) strcpy(answer, text);
    if (size != NULL) *size = strlen(text) + 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info question, size_t room, void* answer, size_t* size) {
    if (!is_mock(device)) return REAL(clGetDeviceInfo)(device, question, room, answer, size);
    if (question == CL_DEVICE_NAME) return give_text("Mock", answer, size);
    if (question == CL_DRIVER_VERSION) return give_text("0.9", answer, size);
    if (question == CL_DEVICE_VERSION && getenv("MOCK_VERSION")) return give_text(getenv("MOCK_VERSION"), answer, size);
    const cl_int status = REAL(clGetDeviceInfo)(device, question, room, answer, size);
    if (answer == NULL) return status;
    if (question == CL_DEVICE_TYPE && number("MOCK_GPU")) *(cl_device_type*)answer = CL_DEVICE_TYPE_GPU;
    if (question == CL_DEVICE_DOUBLE_FP_CONFIG && number("MOCK_NO_FLOAT64")) *(cl_device_fp_config*)answer = 0;
    if (question == CL_DEVICE_MAX_WORK_GROUP_SIZE && number("MOCK_GROUP")) *(size_t*)answer = number("MOCK_GROUP");
    if (question == CL_DEVICE_ADDRESS_BITS && number("MOCK_ADDRESS_BITS"))
        *(cl_uint*)answer = number("MOCK_ADDRESS_BITS");
    return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info question, size_t room,
                                void* answer, size_t* size) {
    const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, question, room, answer, size);
    if (answer != NULL && question == CL_KERNEL_WORK_GROUP_SIZE && is_mock(device) && number("MOCK_KERNEL_GROUP"))
        *(size_t*)answer = number("MOCK_KERNEL_GROUP");
    return status;
}

static int exceeds(size_t value, size_t limit) { return limit != 0 && value > limit; }

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* awaited,
                              cl_event* event) {
    cl_device_id device = NULL;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    if (is_mock(device)) {
        const char* const fault = getenv("MOCK_LAUNCH") != NULL ? getenv("MOCK_LAUNCH") : "";
        if (strcmp(fault, "skip") == 0) return CL_SUCCESS;
        if (strcmp(fault, "refuse") == 0) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        if (strcmp(fault, "abort") == 0) abort();
        if (strcmp(fault, "kill") == 0) raise(SIGKILL);
        if (strcmp(fault, "interrupt") == 0 && kill(getppid(), SIGINT) == 0) pause();
        if (local != NULL &&
            (exceeds(local[0], number("MOCK_GROUP")) || exceeds(local[0], number("MOCK_KERNEL_GROUP"))))
            return CL_INVALID_WORK_GROUP_SIZE;
        if (exceeds(global[0], ((size_t)1 << number("MOCK_ADDRESS_BITS")) - 1)) return CL_INVALID_GLOBAL_WORK_SIZE;
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, awaited, event);
}
