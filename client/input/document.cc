#include "client/input/document.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/input/source.h"
#include "common/text/utf8.h"
#include "proto/modules.h"

namespace manyrun::client {
namespace {

constexpr std::string_view kPlainTags[] = {"!!str", "!!int", "!!float", "!!bool", "!!seq", "!!map"};

size_t Offset(const YAML::Mark& mark) { return std::max(mark.pos, 0); }

// Builds DocumentNodes from yaml-cpp's events. It reports errors by throwing yaml-cpp's own
// exception, which is the only way to stop that parser.
class TreeBuilder : public YAML::EventHandler {
 public:
  std::shared_ptr<const DocumentNode> root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (started_) Refuse(mark, "unexpected text after the end of the document");
    started_ = true;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add(mark, anchor, {std::make_shared<DocumentNode>(DocumentNode::Kind::kNull, Offset(mark)), 1});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    CheckTag(mark, tag);
    if (ValidUtf8Bytes(value) < value.size()) Refuse(mark, "an escape here is not supported");
    Add(mark, anchor,
        {std::make_shared<DocumentNode>(DocumentNode::Kind::kScalar, Offset(mark), value),
         value.size() + 1});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto named = anchors_.find(anchor);
    if (named == anchors_.end()) Refuse(mark, "an alias cannot be part of what it names");
    alias_bytes_ += named->second.bytes;
    if (alias_bytes_ > kMaxAliasBytes) {
      Refuse(mark, fmt::format("aliases expand to more than {} MB", kMaxAliasBytes >> 20));
    }
    CheckDepth(mark, named->second.depth);
    Add(mark, YAML::NullAnchor, named->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    CheckTag(mark, tag);
    Open(mark, anchor, DocumentNode::Kind::kList);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    CheckTag(mark, tag);
    Open(mark, anchor, DocumentNode::Kind::kMap);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Subtree {
    std::shared_ptr<DocumentNode> node;
    size_t bytes = 0;  // Both `bytes` and `depth` count aliases as expanded.
    size_t depth = 0;
  };
  struct Unfinished {
    Subtree tree;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    std::unordered_map<std::string_view, int> key_lines;
  };

  [[noreturn]] static void Refuse(const YAML::Mark& mark, const std::string& message) {
    throw YAML::ParserException(mark, message);
  }

  // A tag changes what a value means, as in `!hours 5`, unless it names one of YAML's plain types.
  // yaml-cpp gives "?" or "!" to a value that has none.
  static void CheckTag(const YAML::Mark& mark, const std::string& tag) {
    if (tag == "?" || tag == "!") return;
    const std::string written = absl::StrReplaceAll(tag, {{"tag:yaml.org,2002:", "!!"}});
    if (std::ranges::count(kPlainTags, written) > 0) return;
    Refuse(mark, fmt::format("the tag '{}' is not supported; remove it, or if it is part of a "
                             "text, put that in quotes",
                             written));
  }

  void CheckDepth(const YAML::Mark& mark, size_t added) const {
    if (open_.size() + added > kMaxDocumentDepth) {
      Refuse(mark, fmt::format("lists and maps nest more than {} deep", kMaxDocumentDepth));
    }
  }

  void Open(const YAML::Mark& mark, YAML::anchor_t anchor, DocumentNode::Kind kind) {
    CheckDepth(mark, 1);
    open_.push_back({{std::make_shared<DocumentNode>(kind, Offset(mark)), 1, 1}, mark, anchor});
  }

  void Close() {
    const Unfinished last = std::move(open_.back());
    open_.pop_back();
    Add(last.mark, last.anchor, last.tree);
  }

  void Add(const YAML::Mark& mark, YAML::anchor_t anchor, const Subtree& child) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = child;
    if (open_.empty()) {
      root_ = child.node;
      return;
    }
    Subtree& parent = open_.back().tree;
    if (parent.node->kind == DocumentNode::Kind::kMap && parent.node->children.size() % 2 == 0) {
      CheckKey(mark, *child.node);
    }
    parent.node->children.push_back(child.node);
    parent.bytes += child.bytes;
    parent.depth = std::max(parent.depth, child.depth + 1);
  }

  void CheckKey(const YAML::Mark& mark, const DocumentNode& key) {
    if (key.kind != DocumentNode::Kind::kScalar) Refuse(mark, "a key must be a name");
    const auto [first, is_new] = open_.back().key_lines.emplace(key.text, mark.line + 1);
    if (!is_new) {
      Refuse(mark, fmt::format("'{}' is given twice, first on line {}", key.text, first->second));
    }
  }

  bool started_ = false;
  std::shared_ptr<const DocumentNode> root_ = std::make_shared<DocumentNode>();
  std::vector<Unfinished> open_;
  std::unordered_map<YAML::anchor_t, Subtree> anchors_;
  size_t alias_bytes_ = 0;
};

// Rewords yaml-cpp's most common errors so that they say how to fix the file.
std::string DescribeYamlError(const YAML::Exception& error, std::string_view text) {
  const size_t at = std::min<size_t>(Offset(error.mark), text.size());
  const size_t line_start = at - std::min<size_t>(std::max(error.mark.column, 0), at);
  const bool is_about_layout =
      error.msg == YAML::ErrorMsg::END_OF_MAP || error.msg == YAML::ErrorMsg::END_OF_SEQ ||
      error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::BLOCK_ENTRY;
  if (is_about_layout && text.substr(line_start).starts_with('\t')) {
    return "YAML is indented with spaces, not tabs";
  }
  // yaml-cpp reads some mistakes as plain text and fails only on the next line, so look at the
  // previous line too.
  const size_t previous_start = line_start < 2 ? 0 : text.rfind('\n', line_start - 2) + 1;
  const std::string_view recent = text.substr(previous_start, at - previous_start);
  if (recent.find("\u00A0") != std::string_view::npos) {
    return "there is a no-break space on this line or the one above; type a plain space";
  }
  if (text.substr(at).starts_with("//") || recent.starts_with("//") ||
      recent.find(" //") != std::string_view::npos) {
    return "a comment starts with #, not //";
  }
  if (text.substr(at).starts_with("```")) return "this is a Markdown code fence; delete the line";
  if (error.msg == YAML::ErrorMsg::UNKNOWN_TOKEN) {
    return "unexpected character; remove it, or put the text in quotes";
  }
  if (error.msg == YAML::ErrorMsg::MAP_VALUE) {
    return "unexpected ':'; check the indentation, and put text that holds ': ' in quotes";
  }
  if (is_about_layout) return "this does not line up with the lines above; check the indentation";
  const bool is_in_flow =
      error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW || error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW;
  if (is_in_flow && text.substr(at).starts_with('[') && at > 0 && IsNameByte(text[at - 1])) {
    return "a name with brackets needs quotes here, as in \"beds[North].utilization\"";
  }
  if (error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW) return "expected ',' or ']'";
  if (error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW) return "expected ',' or '}'";
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quotation mark above is never closed";
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_UNICODE)) {
    return "this escape is not supported; write the character itself";
  }
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_ESCAPE)) {
    return "unknown escape; in double quotes, a backslash is written twice";
  }
  return error.msg;
}

// The UTF-16 code unit of the \uXXXX escape at the start of `text`, or 0 if there is none.
uint32_t EscapedUnit(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return std::from_chars(&text[2], text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : 0;
}

// Rewrites JSON's escaped surrogate pairs, as for an emoji, as YAML's escapes of one code point.
// Each is two bytes shorter, so spaces are added after the string to keep later offsets the same.
std::string JsonToYaml(std::string_view json) {
  std::string yaml;
  for (size_t i = 0; i < json.size();) {
    const uint32_t high = EscapedUnit(json.substr(i)) - 0xD800;
    const uint32_t low = high < 0x400 ? EscapedUnit(json.substr(i + 6)) - 0xDC00 : high;
    if (low < 0x400) {
      yaml += fmt::format("\\U{:08x}", 0x10000 + (high << 10) + low);
      i += 12;
      continue;
    }
    const std::string_view piece = json.substr(i, json[i] == '\\' ? 2 : 1);
    yaml += piece;
    i += piece.size();
    if (piece == "\"") yaml.resize(i, ' ');
  }
  return yaml;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const DocumentNode>> ParseDocument(const Source& source) {
  // yaml-cpp takes some control characters for the end of the text.
  const auto control = std::ranges::find_if(
      source.text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  if (control != source.text.end()) {
    return source.ErrorAt(control - source.text.begin(), "unexpected control character");
  }
  // yaml-cpp also misses an unclosed quotation if the text ends with a newline.
  const std::string text(absl::StripTrailingAsciiWhitespace(source.text));
  const bool is_json = absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{");
  std::istringstream stream(is_json ? JsonToYaml(text) : text);
  TreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return source.ErrorAt(Offset(error.mark), DescribeYamlError(error, source.text));
  }
  return builder.root();
}

}  // namespace manyrun::client
