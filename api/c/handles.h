// What the files of the C API share: the opaque types, and turning exceptions into errors.
#pragma once

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>

#include "snipgate/render.h"
#include "snipgate/snipgate.h"

struct snipgate_validator {
  snipgate::Validator it;
};

struct snipgate_result {
  // Unset for a table that is a call's argument.
  std::optional<snipgate::Validator> validator;
  snipgate::CheckedFile checked;
  std::optional<snipgate::RunResult> run;
  // Each is made when it is first asked for.
  mutable std::map<int, std::string> texts;
  mutable std::mutex mutex;
};

namespace snipgate::c_api {

inline char* copy_of(std::string_view text) noexcept {
  auto* copy = static_cast<char*>(std::calloc(text.size() + 1, 1));
  return copy == nullptr ? nullptr
                         : static_cast<char*>(std::memcpy(copy, text.data(), text.size()));
}

// The C functions throw their errors, and this catches them. It lets a cancelled thread unwind
// further, since that is not a std::exception.
template <typename Work>
auto guarded(char** error, const Work& work) -> decltype(work()) {
  const auto set_error = [error](const char* message) {
    if (error != nullptr) {
      *error = message != nullptr ? copy_of(message) : nullptr;
    }
  };
  set_error(nullptr);
  try {
    return work();
  } catch (const std::bad_alloc&) {
    set_error("out of memory");
  } catch (const std::exception& exception) {
    set_error(exception.what());
  }
  return {};
}

template <typename Object>
Object* given(Object* pointer, const char* name) {
  return pointer != nullptr ? pointer : throw std::invalid_argument(std::string(name) + " is NULL");
}

inline std::string_view bytes_of(const void* data, std::size_t size, const char* name) {
  return size == 0 ? "" : std::string_view(static_cast<const char*>(given(data, name)), size);
}

inline std::vector<std::string> texts_of(const char* const* texts, std::size_t count,
                                         const char* name) {
  std::vector<std::string> all(count);
  for (std::size_t at = 0; at < count; ++at) {
    all[at] = given(given(texts, name)[at], name);
  }
  return all;
}

}  // namespace snipgate::c_api
