// The rules as pure functions, and forged requests. tests/apps/cli/test_network.py has real
// exchanges. Only a listener of the test's own, on 127.0.0.1, is ever given to the broker.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/socket.h>

#include <thread>

#include "executor/broker/broker.h"
#include "executor/broker/libcurl.h"
#include "executor/broker/request_filter.h"
#include "executor/calls/dispatcher.h"
#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

bool is_public(const char* text) { return is_public_address(parse_address(text).value()); }

TEST(NetworkAddresses, BothEndsOfEachRangeAreRefusedAndTheirNeighboursAreNot) {
  // clang-format off
  for (const char* text : {
           "0.0.0.0", "0.255.255.255", "10.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255",
           "127.0.0.0", "127.255.255.255", "168.63.129.16", "169.254.0.0", "169.254.255.255",
           "172.16.0.0", "172.31.255.255", "192.0.0.0", "192.0.0.255", "192.0.2.0", "192.0.2.255",
           "192.88.99.0", "192.88.99.255", "192.168.0.0", "192.168.255.255", "198.18.0.0",
           "198.19.255.255", "198.51.100.0", "198.51.100.255", "203.0.113.0", "203.0.113.255",
           "224.0.0.0", "239.255.255.255", "240.0.0.0", "255.255.255.255",
           "::", "::1", "100::1", "1fff:ffff::1", "4000::", "fc00::1", "fdff::1", "fe80::1", "fec0::1",
           "ff02::1", "2001:1ff::1", "2001:db8::1", "2001:db8:ffff::1", "3ffe::1", "3fff:fff::1"}) {
    EXPECT_FALSE(is_public(text)) << text;
  }
  for (const char* text : {
           "1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "126.255.255.255",
           "128.0.0.0", "169.253.255.255", "169.255.0.0", "172.15.255.255", "172.32.0.0", "192.0.1.0",
           "192.0.3.0", "192.167.255.255", "192.169.0.0", "198.17.255.255", "198.20.0.0",
           "198.51.101.0", "203.0.114.0", "223.255.255.255",
           "2001:200::1", "2001:db9::1", "2003::1", "2a00::1"}) {
    EXPECT_TRUE(is_public(text)) << text;
  }
  // clang-format on
  EXPECT_FALSE(is_public_address(""));
}

TEST(NetworkAddresses, NoFormThatEmbedsAnIpv4AddressIsPublic) {
  for (const char* text :
       {"::ffff:127.0.0.1", "::ffff:11.0.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1",
        "64:ff9b::10.0.0.1", "64:ff9b:1::10.0.0.1", "2002:a00:1::", "2001:0:b00:1::f5ff:fffe",
        "2a00::5efe:10.0.0.1", "2a00::200:5efe:11.0.0.1"}) {
    EXPECT_FALSE(is_public(text)) << text;
  }
}

TEST(NetworkAddresses, APrivateOneMustBeNamed) {
  const NetworkRules rules{.domains = {"*.example.org", "10.0.0.8:81", "*.0.0.9"},
                           .private_addresses = {"10.0.0.7", "fd00:0::7"}};
  const auto admits = [&](const Origin& origin, const char* address) {
    return allows_address(rules, origin, parse_address(address).value());
  };
  const Origin named{true, "api.example.org", 443};
  EXPECT_TRUE(admits(named, "11.0.0.1"));
  EXPECT_TRUE(admits(named, "10.0.0.7"));
  EXPECT_TRUE(admits(named, "fd00::7"));
  EXPECT_FALSE(admits(named, "10.0.0.6"));
  EXPECT_FALSE(admits(named, "::ffff:10.0.0.7"));
  // A literal domain opens its own port to its own URLs, and a wildcard names no address.
  EXPECT_TRUE(admits({false, "10.0.0.8", 81}, "10.0.0.8"));
  EXPECT_FALSE(admits({false, "10.0.0.8", 82}, "10.0.0.8"));
  EXPECT_FALSE(admits(named, "10.0.0.8"));
  EXPECT_FALSE(admits({false, "10.0.0.9", 80}, "10.0.0.9"));
}

TEST(NetworkDomains, AnEntryMeansWhatItDoesToTheCheck) {
  const Libcurl* curl = load_libcurl();
  ASSERT_NE(curl, nullptr);
  const NetworkRules rules{.domains = {"api.example.org", "*.example.net", "example.com:8443"}};
  const auto listed = [&](std::string_view text) {
    const auto url = parse_url(*curl, text);
    return url && lists_origin(rules, url->origin);
  };
  for (const char* text : {"http://api.example.org", "HTTPS://API.Example.org:443/a?b=c@d#e",
                           "https://a.b.example.net/", "http://example.com:8443/"}) {
    EXPECT_TRUE(listed(text)) << text;
  }
  // clang-format off
  for (const char* text : {
           "https://example.org/", "https://x.api.example.org/", "https://api.example.org.example.com/",
           "https://api.example.org:80/", "http://api.example.org:443/", "https://api.example.org./",
           "https://example.net/", "https://badexample.net/", "https://a.example.net:8443/",
           "https://example.com/", "https://api.example.org@example.com/", "https://@api.example.org/",
           "https://me:word@api.example.org/", "https://example.com\\.example.net/",
           "https://example.com#.example.net/", "https://example.com%2f.example.net/",
           "https://%c3%a9.example.net/", "ftp://api.example.org/", "file://api.example.org/a",
           "api.example.org", "//api.example.org/", "https://api.example.org/a b",
           "https://api.example.org/\r\nA:b", ""}) {
    EXPECT_FALSE(listed(text)) << text;
  }
  // clang-format on
  using std::string_view_literals::operator""sv;
  EXPECT_FALSE(listed("https://api.example.org\0.example.com/"sv));
}

TEST(NetworkHeaders, MalformedOnesAreRefusedAndTheBrokersOwnLeftOut) {
  for (const HttpHeader& header : HttpHeaders{{"A", "b\r\nC: d"},
                                              {"A", "b\n"},
                                              {"A", std::string(1, '\0')},
                                              {"A: b", "c"},
                                              {"Host ", "c"},
                                              {"A;", ""},
                                              {"", "c"}}) {
    EXPECT_FALSE(allowed_headers({header})) << header.name;
  }
  EXPECT_EQ(allowed_headers({{"hOST", "a"},
                             {"Transfer-Encoding", "chunked"},
                             {"Content_Length", "1"},
                             {"Upgrade", "a"},
                             {"Proxy-Authorization", "a"},
                             {"X-Forwarded-Host", "a"},
                             {"X-HTTP-Method-Override", "DELETE"},
                             {"X-Key", " a\tb "}}),
            (HttpHeaders{{"X-Key", "a\tb"}}));
}

TEST(NetworkHeaders, CredentialsStayWithTheirOrigin) {
  const HttpHeaders all = {
      {"Authorization", "a"}, {"X-Key", "b"}, {"Cookie", "c"}, {"Accept", "d"}};
  const HttpHeaders plain = {all.back()};
  const Origin http{false, "example.org", 80};
  const Origin https{true, "example.org", 443};
  EXPECT_EQ(headers_after_redirect(all, https, https), all);
  EXPECT_EQ(headers_after_redirect(all, http, https), all);
  EXPECT_EQ(headers_after_redirect(all, https, http), plain);
  EXPECT_EQ(headers_after_redirect(all, https, {true, "example.org", 8443}), plain);
  EXPECT_EQ(headers_after_redirect(all, https, {true, "a.example.org", 443}), plain);
}

// It takes connections into its backlog, and never answers.
class SilentListener {
 public:
  SilentListener() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(bind(socket_.get(), generic, size) == 0 && listen(socket_.get(), 8) == 0 &&
                getsockname(socket_.get(), generic, &size) == 0);
    authority_ = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
  }

  std::string url() const { return "http://" + authority_ + "/"; }
  // With times so long that a test which waited for them would not end.
  NetworkRules rules() const {
    constexpr std::chrono::hours kLong{1};
    return {.domains = {authority_}, .methods = {"GET"}, .connect = kLong, .read = kLong};
  }
  bool is_reached(int wait_ms = 0) const {
    pollfd event{socket_.get(), POLLIN, 0};
    return poll(&event, 1, wait_ms) == 1;
  }

 private:
  Descriptor socket_;
  std::string authority_;
};

TEST(NetworkBroker, AForgedRequestReachesNoServer) {
  const SilentListener listener;
  Broker broker(listener.rules(), deadline_in(std::chrono::minutes(1)), {});
  const auto fault_with = [&](std::size_t index, const std::string& field) {
    std::vector<std::string> fields = {"GET", listener.url(), "", "", "1", "0", "20"};
    fields.at(index) = field;
    const auto reply = broker.answer(encode_fields(fields));
    return reply ? std::string(decode_fields(*reply, 2).value().front())
                 : reply.error().error.value().type;
  };
  EXPECT_EQ(fault_with(0, "POST"), "network-method");
  EXPECT_EQ(fault_with(0, "GET / HTTP/1.1\r\n"), "network-method");
  EXPECT_EQ(fault_with(1, "gopher" + listener.url().substr(4)), "network-url");
  EXPECT_EQ(fault_with(1, listener.url() + std::string(kMostUrlBytes, 'a')),
            "network-request-size");
  EXPECT_EQ(fault_with(2, encode_fields({"A", "b\r\nC: d"})), "network-header");
  EXPECT_EQ(fault_with(2, encode_fields({"A"})), "network-header");
  EXPECT_EQ(fault_with(2, encode_fields({"A", std::string(kMostRequestHeaderBytes, 'b')})),
            "network-request-size");
  EXPECT_EQ(fault_with(3, "body"), "network-body");
  EXPECT_EQ(fault_with(5, "-1"), "malformed-output");
  EXPECT_FALSE(broker.answer("\xff\xff\xff\xff"));
  EXPECT_FALSE(listener.is_reached());
  EXPECT_EQ(fault_with(0, "GET"), "network-read-time");
  EXPECT_TRUE(listener.is_reached());
}

class NetworkRun : public SandboxTest {
 protected:
  // It writes its frames by hand, as native code could.
  Job job_that_sends(const std::vector<std::string>& fields, const std::string& how) const {
    const std::string frame = encode_frame(
        FrameKind::kCall, encode_fields({std::string(kRequestFunction), encode_fields(fields)}));
    Job job =
        plain_job(fmt::format("import os\nframe = bytes([{}])\n{}\n",
                              fmt::join(std::vector<int>(frame.begin(), frame.end()), ","), how));
    job.network = listener_.rules();
    return job;
  }
  Job waiting_job() const {
    return job_that_sends({"GET", listener_.url(), "", "", "1", "0", "0"},
                          "os.write(4, frame)\nos.read(3, 1)");
  }

  SilentListener listener_;
};

TEST_P(NetworkRun, TheDeadlineEndsARequest) {
  Job job = waiting_job();
  job.limits.wall = std::chrono::milliseconds(300);
  EXPECT_TRUE(ended(run(job), RunStatus::kTimeout, "wall-time"));
}

TEST_P(NetworkRun, CancellingEndsARequest) {
  std::stop_source stop;
  const std::jthread canceller([&] {
    EXPECT_TRUE(listener_.is_reached(30'000));
    stop.request_stop();
  });
  EXPECT_TRUE(ended(ProcessBackend(runtime_).run(waiting_job(), stop.get_token()),
                    RunStatus::kCancelled, "cancelled"));
}

TEST_P(NetworkRun, WithoutTheCapabilityNoRequestIsMade) {
  Job job = job_that_sends({"GET", listener_.url(), "", "", "1", "0", "0"}, "os.write(4, frame)");
  job.network.reset();
  EXPECT_TRUE(ended(run(job), RunStatus::kOutputRejected, "malformed-output"));
  EXPECT_FALSE(listener_.is_reached());
}

TEST_P(NetworkRun, RepliesThatAreNotReadDoNotPileUp) {
  const Job job = job_that_sends({"PUT", listener_.url(), "", "", "1", "0", "0"},
                                 "while True: os.write(4, frame)");
  EXPECT_TRUE(ended(run(job), RunStatus::kOutputRejected, "malformed-output"));
}

TEST_P(NetworkRun, TheChildStillHasNoSocket) {
  Job job = plain_job("import socket\nsocket.socket()\n");
  job.network = listener_.rules();
  job.guard = {};
  EXPECT_TRUE(ended(run(job), RunStatus::kViolation, "system-call"));
}

ON_EVERY_RUNTIME(NetworkRun);

}  // namespace
}  // namespace snipgate::executor
