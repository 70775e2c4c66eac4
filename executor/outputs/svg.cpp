#include "executor/outputs/svg.h"

#include <expat.h>
#include <re2/re2.h>
#include <strings.h>

#include <climits>
#include <memory>
#include <string>

namespace snipgate::executor {
namespace {

// Expat puts this between a namespace and a local name.
constexpr char kNamespaceEnd = ' ';
constexpr std::string_view kSvgRoot = "http://www.w3.org/2000/svg svg";
constexpr std::string_view kSvgStyle = "http://www.w3.org/2000/svg style";
constexpr int kDeepestElement = 256;

bool is_inert_element(std::string_view name) {
  // Not script, foreignObject or a; nor the animations, which can set any attribute. The other
  // namespaces are those of a drawing's metadata.
  static const RE2 inert(
      R"(http://www\.w3\.org/2000/svg (svg|g|defs|symbol|use|title|desc|metadata|style|path|rect)"
      R"(|circle|ellipse|line|polyline|polygon|text|tspan|textPath|image|marker|pattern|clipPath)"
      R"(|mask|linearGradient|radialGradient|stop|filter|fe[A-Z][A-Za-z]*))"
      R"(|http://www\.w3\.org/1999/02/22-rdf-syntax-ns# (RDF|Bag|Seq|Description|li))"
      R"(|http://creativecommons\.org/ns# (Work|Agent|License|license))"
      R"(|http://purl\.org/dc/elements/1\.1/ (type|date|format|creator|title|description|subject)"
      R"(|contributor|coverage|identifier|language|publisher|relation|rights|source))");
  return RE2::FullMatch({name.data(), name.size()}, inert);
}

// CSS fetches through these, and a backslash can spell any of them.
bool is_inert_css(std::string_view text) {
  static const RE2 fetching(R"((?i)\\|@import|(image|image-set|src)\(|url\(\s*['"]?[^#'"\s])"
                            R"(|url\(\s*['"][^#])");
  return !RE2::PartialMatch({text.data(), text.size()}, fetching);
}

bool is_inert_attribute(std::string_view name, std::string_view value) {
  const std::string_view local = name.substr(name.rfind(kNamespaceEnd) + 1);
  if (local == "href") {
    return value.starts_with('#') || value.starts_with("data:image/png;base64,") ||
           value.starts_with("data:image/jpeg;base64,");
  }
  const bool is_handler = local.size() > 2 && strncasecmp(local.data(), "on", 2) == 0;
  return !is_handler && local != "base" && is_inert_css(value);
}

struct SvgReading {
  XML_Parser parser = nullptr;
  int depth = 0;
  bool in_style = false;
  std::string style;

  void require(bool condition) const {
    if (!condition) {
      XML_StopParser(parser, XML_FALSE);
    }
  }
};

SvgReading& reading_of(void* data) { return *static_cast<SvgReading*>(data); }

void start_element(void* data, const char* name, const char** attributes) {
  SvgReading& reading = reading_of(data);
  bool inert = ++reading.depth == 1 ? name == kSvgRoot : is_inert_element(name);
  for (; inert && *attributes != nullptr; attributes += 2) {
    inert = is_inert_attribute(attributes[0], attributes[1]);
  }
  // An element inside a style sheet could split a word of it.
  reading.require(inert && reading.depth <= kDeepestElement && !reading.in_style);
  reading.in_style = name == kSvgStyle;
}

void end_element(void* data, const char* /*name*/) {
  SvgReading& reading = reading_of(data);
  reading.require(is_inert_css(reading.style));
  reading.style.clear();
  reading.in_style = false;
  --reading.depth;
}

void add_characters(void* data, const char* text, int size) {
  if (SvgReading& reading = reading_of(data); reading.in_style) {
    reading.style.append(text, size);
  }
}

// In another encoding, a viewer would read other characters than we do.
void check_declaration(void* data, const char* /*version*/, const char* encoding, int /*alone*/) {
  reading_of(data).require(encoding == nullptr || strcasecmp(encoding, "utf-8") == 0);
}

// An internal subset declares entities and default attributes.
void check_doctype(void* data, const char* /*name*/, const char* system_id,
                   const char* /*public_id*/, int has_internal_subset) {
  reading_of(data).require(
      has_internal_subset == 0 &&
      (system_id == nullptr || std::string_view(system_id).starts_with("http://www.w3.org/")));
}

// One of these attaches a style sheet or a transformation.
void refuse_instruction(void* data, const char* /*target*/, const char* /*text*/) {
  reading_of(data).require(false);
}

}  // namespace

bool is_inert_svg(std::string_view text) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreateNS("UTF-8", kNamespaceEnd), &XML_ParserFree);
  if (!parser || text.size() > INT_MAX) {
    return false;
  }
  SvgReading reading{parser.get()};
  XML_SetUserData(parser.get(), &reading);
  XML_SetElementHandler(parser.get(), start_element, end_element);
  XML_SetCharacterDataHandler(parser.get(), add_characters);
  XML_SetXmlDeclHandler(parser.get(), check_declaration);
  XML_SetStartDoctypeDeclHandler(parser.get(), check_doctype);
  XML_SetProcessingInstructionHandler(parser.get(), refuse_instruction);
  return XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) ==
         XML_STATUS_OK;
}

}  // namespace snipgate::executor
