// A shared library that is loaded at its first use, so that other commands start without it. Once
// loaded, it stays.
#pragma once

#include <dlfcn.h>

namespace snipgate {

class SystemLibrary {
 public:
  explicit SystemLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {}

  template <typename Function>
  Function find(const char* name) {
    void* address = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    is_whole_ = is_whole_ && address != nullptr;
    return reinterpret_cast<Function>(address);
  }
  // Whether it had every function that was asked for.
  bool is_whole() const { return is_whole_; }

 private:
  void* handle_;
  bool is_whole_ = true;
};

#define SNIPGATE_SYSTEM_FUNCTION(library, name) (library).find<decltype(&(name))>(#name)

// The same, but a portable build has the library inside it instead.
#ifdef SNIPGATE_PORTABLE

class LateLibrary {
 public:
  explicit LateLibrary(const char* /*file*/) {}
  bool is_whole() const { return true; }
};

#define SNIPGATE_FUNCTION_IN(library, name) (&(name))

#else

using LateLibrary = SystemLibrary;

#define SNIPGATE_FUNCTION_IN(library, name) (library).find<decltype(&(name))>(#name)

#endif

}  // namespace snipgate
