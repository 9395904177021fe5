#pragma once

// The whole library, apart from <lazy_array/opencl.hpp>.
#include <lazy_array/array.hpp>
#include <lazy_array/assembly.hpp>
#include <lazy_array/cl_function.hpp>
#include <lazy_array/comparison.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/device.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/error.hpp>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/formula.hpp>
#include <lazy_array/io.hpp>
#include <lazy_array/kernel.hpp>
#include <lazy_array/loops.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/prewarm.hpp>
#include <lazy_array/operators.hpp>
#include <lazy_array/print.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/random.hpp>
#include <lazy_array/record.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/settings.hpp>
#include <lazy_array/zip.hpp>
