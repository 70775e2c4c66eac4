#include "base/ip_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

namespace snipgate {
namespace {

struct AddressRange {
  const char* first;
  std::size_t bits;
};

constexpr AddressRange kGlobalUnicast = {"2000::", 3};

// Every IPv6 address outside kGlobalUnicast is refused too: loopback, local and multicast ones, and
// the mapped, compatible and NAT64 forms of an IPv4 address.
constexpr auto kNotPublic = std::to_array<AddressRange>({
    {"0.0.0.0", 8},         // this network; 0.0.0.0 reaches the host itself
    {"10.0.0.0", 8},        // private
    {"100.64.0.0", 10},     // shared
    {"127.0.0.0", 8},       // loopback
    {"168.63.129.16", 32},  // Azure's platform services, in a public range
    {"169.254.0.0", 16},    // link-local
    {"172.16.0.0", 12},     // private
    {"192.0.0.0", 24},      // protocol assignments
    {"192.0.2.0", 24},      // documentation
    {"192.88.99.0", 24},    // 6to4 relays
    {"192.168.0.0", 16},    // private
    {"198.18.0.0", 15},     // benchmarking
    {"198.51.100.0", 24},   // documentation
    {"203.0.113.0", 24},    // documentation
    {"224.0.0.0", 4},       // multicast
    {"240.0.0.0", 4},       // reserved, and broadcast
    {"2001::", 23},         // protocol assignments, with Teredo
    {"2001:db8::", 32},     // documentation
    {"2002::", 16},         // 6to4
    {"3ffe::", 16},         // the former test network
    {"3fff::", 20},         // documentation
});

bool range_holds(const AddressRange& range, std::string_view address) {
  const AddressBytes first = parse_address(range.first).value();
  if (first.size() != address.size()) {
    return false;
  }
  for (std::size_t bit = 0; bit < range.bits; ++bit) {
    if (((first[bit / 8] ^ address[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

// Under any prefix, these interface ids end in an IPv4 address that a tunnel leads to.
bool is_isatap(std::string_view address) {
  return (address[8] & ~3) == 0 && address.substr(9, 3) == std::string_view("\0\x5e\xfe", 3);
}

}  // namespace

std::optional<AddressBytes> parse_address(const std::string& text) {
  const bool six = text.find(':') != std::string::npos;
  AddressBytes bytes(six ? sizeof(in6_addr) : sizeof(in_addr), '\0');
  if (inet_pton(six ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  return bytes;
}

bool is_public_address(std::string_view address) {
  const bool may_be = address.size() == sizeof(in_addr) ||
                      (range_holds(kGlobalUnicast, address) && !is_isatap(address));
  return may_be && std::none_of(kNotPublic.begin(), kNotPublic.end(),
                                [address](const auto& it) { return range_holds(it, address); });
}

}  // namespace snipgate
