#include "analyzer/policy/digest.h"

#include "base/sha256.h"

namespace snipgate {

std::string digest_of(const std::vector<std::string_view>& parts) {
  std::string joined;
  for (const std::string_view part : parts) {
    joined.append(std::to_string(part.size())).append(":").append(part);
  }
  return sha256_of(joined);
}

}  // namespace snipgate
