// How JavaScript calls the module; src/machine.ts is the other side. It writes each argument where
// `add_argument` says, and then calls an export, which leaves one text for it to read.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "snipgate/result.h"

#ifdef __wasm__
#define SNIPGATE_EXPORT(name) extern "C" __attribute__((export_name(#name), used))
#define SNIPGATE_IMPORT(name) extern "C" __attribute__((import_module("host"), import_name(#name)))
#else
#define SNIPGATE_EXPORT(name) extern "C"
#define SNIPGATE_IMPORT(name) extern "C"
#endif

namespace snipgate::wasm {

using Texts = std::vector<std::string>;

// Gives the arguments to `work`, and leaves its text or, if this is false, its error's message.
// Nothing catches an exception: JavaScript then discards the whole instance.
bool answer(const std::function<Result<std::string>(const Texts&)>& work);

}  // namespace snipgate::wasm
