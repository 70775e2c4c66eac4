// How many bytes a message takes once a client has written it out again. Pure.
//
// Some JSON writers escape all that is not ASCII, some the signs of HTML, and some put a space
// after each separator. These sizes hold for a writer that does all of it.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string_view>

namespace snipgate::mcp {

using Json = nlohmann::ordered_json;

std::size_t size_of_json(std::string_view json);
// With the comma that follows it in an array.
std::size_t size_of_element(const Json& value);
// Of UTF-8 text, as the content of a JSON string.
std::size_t size_of_text(std::string_view text);

// The most of the text's start, or of its end, that fits. No character is split.
std::string_view start_within(std::string_view text, std::size_t budget);
std::string_view end_within(std::string_view text, std::size_t budget);
// The same for bytes that will be sent as base64.
std::string_view bytes_within(std::string_view bytes, std::size_t budget);

}  // namespace snipgate::mcp
