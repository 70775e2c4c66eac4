#include "executor/frames.h"

namespace snipgate::executor {
namespace {

std::size_t decode_size(std::string_view bytes) {
  std::size_t size = 0;
  for (std::size_t index = 0; index < kSizeBytes; ++index) {
    size |= std::size_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
  }
  return size;
}

std::optional<std::string_view> take_sized(std::string_view& bytes) {
  if (bytes.size() < kSizeBytes) {
    return std::nullopt;
  }
  const std::size_t size = decode_size(bytes);
  if (bytes.size() - kSizeBytes < size) {
    return std::nullopt;
  }
  const std::string_view taken = bytes.substr(kSizeBytes, size);
  bytes.remove_prefix(kSizeBytes + size);
  return taken;
}

}  // namespace

std::string encode_size(std::size_t size) {
  std::string bytes;
  for (std::size_t index = 0; index < kSizeBytes; ++index) {
    bytes += static_cast<char>(size >> (8 * index));
  }
  return bytes;
}

std::string encode_header(FrameKind kind, std::size_t size) {
  return static_cast<char>(kind) + encode_size(size);
}

std::string encode_frame(FrameKind kind, std::string_view payload) {
  std::string frame = encode_header(kind, payload.size());
  frame += payload;
  return frame;
}

void append_field(std::string& out, std::string_view bytes) {
  out.append(encode_size(bytes.size())).append(bytes);
}

std::string encode_fields(const std::vector<std::string>& fields) {
  std::string payload;
  for (const std::string& field : fields) {
    append_field(payload, field);
  }
  return payload;
}

FrameHeader decode_header(std::string_view bytes) {
  return {static_cast<FrameKind>(bytes.front()), decode_size(bytes.substr(1))};
}

std::optional<Frame> take_frame(std::string_view& bytes) {
  if (bytes.empty()) {
    return std::nullopt;
  }
  std::string_view rest = bytes.substr(1);
  const auto payload = take_sized(rest);
  if (!payload) {
    return std::nullopt;
  }
  const Frame frame{static_cast<FrameKind>(bytes.front()), *payload};
  bytes = rest;
  return frame;
}

std::optional<std::vector<std::string_view>> decode_fields(std::string_view payload,
                                                           std::uint64_t most) {
  std::vector<std::string_view> fields;
  while (!payload.empty()) {
    const auto field = take_sized(payload);
    if (!field || fields.size() == most) {
      return std::nullopt;
    }
    fields.push_back(*field);
  }
  return fields;
}

std::optional<std::vector<std::uint64_t>> decode_numbers(std::string_view payload,
                                                         std::size_t count) {
  const auto fields = decode_fields(payload, count);
  if (!fields || fields->size() != count) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> numbers;
  for (const std::string_view field : *fields) {
    const auto number = parse_unsigned(field);
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace snipgate::executor
