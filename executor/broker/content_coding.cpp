#include "executor/broker/content_coding.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

namespace snipgate::executor {
namespace {

constexpr std::size_t kMostCodings = 5;
constexpr std::size_t kInflateStepBytes = std::size_t{32} << 10U;
constexpr std::string_view kGzipStart = "\x1f\x8b\x08";
// zlib's numbers for its formats.
constexpr int kRawFormat = -MAX_WBITS;
constexpr int kZlibFormat = MAX_WBITS;
constexpr int kGzipFormat = MAX_WBITS + 16;

class Inflater {
 public:
  Inflater(int format, std::uint64_t most_bytes, const std::function<bool()>& is_late)
      : most_bytes_(most_bytes), is_late_(is_late) {
    if (inflateInit2(&stream_, format) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  Inflater(Inflater&&) = delete;
  Inflater& operator=(Inflater&&) = delete;

  // Takes one whole stream from the front of `input`, and appends what it holds to `output`.
  std::optional<NetworkError> take_stream(std::string_view& input, std::string& output) {
    inflateReset(&stream_);
    for (int status = Z_OK; status != Z_STREAM_END;) {
      const std::size_t offered = std::min(input.size(), kInflateStepBytes);
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = static_cast<uInt>(offered);
      stream_.next_out = reinterpret_cast<Bytef*>(step_.data());
      stream_.avail_out = kInflateStepBytes;
      status = inflate(&stream_, Z_NO_FLUSH);
      // A stream that ends too early gives Z_BUF_ERROR.
      if (status != Z_OK && status != Z_STREAM_END) {
        return NetworkError::kResponse;
      }
      const std::size_t made = kInflateStepBytes - stream_.avail_out;
      if (output.size() + made > most_bytes_) {
        return NetworkError::kResponseSize;
      }
      if (is_late_()) {
        return NetworkError::kReadTime;
      }
      output.append(step_.data(), made);
      input.remove_prefix(offered - stream_.avail_in);
    }
    return std::nullopt;
  }

 private:
  std::uint64_t most_bytes_;
  const std::function<bool()>& is_late_;
  z_stream stream_{};
  std::array<char, kInflateStepBytes> step_{};
};

// RFC 1950: the method is 8, the window at most 32 KiB, and the two bytes are a multiple of 31.
bool has_zlib_header(std::string_view bytes) {
  const auto byte = [bytes](std::size_t at) -> unsigned {
    return static_cast<unsigned char>(bytes[at]);
  };
  return bytes.size() >= 2 && (byte(0) & 0x8FU) == 8 && ((byte(0) << 8U) | byte(1)) % 31 == 0;
}

// One byte is enough, since the body may be cut after it.
bool starts_gzip_member(std::string_view bytes) {
  return !bytes.empty() && kGzipStart.starts_with(bytes.substr(0, 2));
}

// Stray bytes after the end are dropped, unless they look like more content.
tl::expected<std::string, NetworkError> decode_layer(std::string_view input, Coding coding,
                                                     std::uint64_t most_bytes,
                                                     const std::function<bool()>& is_late) {
  // Servers send the zlib format under both names.
  const bool is_zlib = has_zlib_header(input);
  const bool is_raw = coding == Coding::kDeflate && !is_zlib;
  const int format = is_raw ? kRawFormat : is_zlib ? kZlibFormat : kGzipFormat;
  Inflater inflater(format, most_bytes, is_late);
  std::string content;
  do {
    if (const auto error = inflater.take_stream(input, content)) {
      return tl::unexpected(*error);
    }
  } while (!is_raw && (is_zlib ? has_zlib_header(input) : starts_gzip_member(input)));

  if (input.find(kGzipStart) != std::string_view::npos) {
    return tl::unexpected(NetworkError::kResponse);
  }
  // A raw stream has no header, so only an attempt tells it from stray bytes.
  if (std::string more; is_raw && inflater.take_stream(input, more) != NetworkError::kResponse) {
    return tl::unexpected(NetworkError::kResponse);
  }
  return content;
}

}  // namespace

std::vector<Coding> codings_in(const HttpHeaders& headers) {
  std::vector<Coding> codings;
  for (const auto& [name, value] : headers) {
    if (ascii_lower_case(name) != "content-encoding") {
      continue;
    }
    for (std::size_t start = 0; start < value.size();) {
      const std::size_t end = std::min(value.find(',', start), value.size());
      const std::string coding =
          ascii_lower_case(header_value_in(std::string_view(value).substr(start, end - start)));
      if (coding == "gzip" || coding == "x-gzip") {
        codings.push_back(Coding::kGzip);
      } else if (coding == "deflate") {
        codings.push_back(Coding::kDeflate);
      }
      start = end + 1;
    }
  }
  return codings;
}

std::uint64_t most_coded_bytes(std::uint64_t most_bytes) {
  return (2 * most_bytes) + (std::uint64_t{64} << 10U);
}

// Layers multiply, so each is capped by itself, and the work is at most the sum of those caps.
tl::expected<std::string, NetworkError> decode_content(std::string body,
                                                       const std::vector<Coding>& codings,
                                                       std::uint64_t most_bytes,
                                                       const std::function<bool()>& is_late) {
  if (codings.size() > kMostCodings) {
    return tl::unexpected(NetworkError::kResponse);
  }
  for (std::size_t left = codings.size(); left > 0 && !body.empty(); --left) {
    auto inner = decode_layer(body, codings[left - 1],
                              left == 1 ? most_bytes : most_coded_bytes(most_bytes), is_late);
    if (!inner) {
      return inner;
    }
    body = *std::move(inner);
  }
  return body;
}

}  // namespace snipgate::executor
