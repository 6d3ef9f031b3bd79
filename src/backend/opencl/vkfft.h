// VkFFT, which is one header, made to call the driver that we opened and to leave the process alone.
#pragma once

#include <locale.h>
#include <stdio.h>

#include "backend/opencl/driver.h"

#define clBuildProgram ga_cl.clBuildProgram
#define clCreateBuffer ga_cl.clCreateBuffer
#define clCreateCommandQueue ga_cl.clCreateCommandQueue
#define clCreateKernel ga_cl.clCreateKernel
#define clCreateProgramWithBinary ga_cl.clCreateProgramWithBinary
#define clCreateProgramWithSource ga_cl.clCreateProgramWithSource
#define clEnqueueNDRangeKernel ga_cl.clEnqueueNDRangeKernel
#define clEnqueueReadBuffer ga_cl.clEnqueueReadBuffer
#define clEnqueueWriteBuffer ga_cl.clEnqueueWriteBuffer
#define clFinish ga_cl.clFinish
#define clGetDeviceInfo ga_cl.clGetDeviceInfo
#define clGetProgramBuildInfo ga_cl.clGetProgramBuildInfo
#define clGetProgramInfo ga_cl.clGetProgramInfo
#define clReleaseCommandQueue ga_cl.clReleaseCommandQueue
#define clReleaseKernel ga_cl.clReleaseKernel
#define clReleaseMemObject ga_cl.clReleaseMemObject
#define clReleaseProgram ga_cl.clReleaseProgram
#define clSetKernelArg ga_cl.clSetKernelArg

// It would change every thread's locale while it writes a kernel, and print the kernel if that fails.
#define setlocale(...) NULL
#undef printf
#define printf(...) (void)0

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#undef setlocale
#undef printf
