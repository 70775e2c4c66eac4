// The encoding of compiled tables. Only our own writer makes these bytes, so reading trusts them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace snipgate {

class ByteWriter {
 public:
  template <typename T>
  requires std::is_integral_v<T>
  void put(T number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_.append(text);
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) {
      put(*value);
    }
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const T& value : values) {
      put(value);
    }
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  template <typename T>
  T take() {
    T value{};
    read(value);
    return value;
  }
  bool done() const { return rest_.empty(); }

 private:
  template <typename T>
  requires std::is_integral_v<T>
  void read(T& number) {
    std::memcpy(&number, rest_.data(), sizeof number);
    rest_.remove_prefix(sizeof number);
  }
  void read(std::string_view& text) {
    const auto size = take<std::uint32_t>();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  void read(std::string& text) { text = take<std::string_view>(); }
  template <typename T>
  void read(std::optional<T>& value) {
    if (take<bool>()) {
      value = take<T>();
    }
  }
  template <typename T>
  void read(std::vector<T>& values) {
    values.resize(take<std::uint32_t>());
    for (T& value : values) {
      read(value);
    }
  }

  std::string_view rest_;
};

}  // namespace snipgate
