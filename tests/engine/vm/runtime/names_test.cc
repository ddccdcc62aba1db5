// The text of names, the search for paths, and the keys of streams.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "engine/metrics/builtin_meters.h"
#include "engine/random/site_key.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/runtime/object_factory.h"
#include "engine/vm/runtime/object_paths.h"
#include "engine/vm/runtime/stream_key.h"
#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

class NamesTest : public ValuesTest {
 protected:
  std::string Key(Value key, int32_t key_names = -1) {
    std::string text;
    return AppendKey(program, Dict(kDictShape, key_names), key, text) ? text : "no path";
  }

  Value NewObject() { return ValueOf(objects_.emplace_back()); }

  // The first path to each object, from variables named a, b, c and so on.
  std::vector<std::string> Paths(const std::vector<Value>& variables) {
    program.path_roots.clear();
    for (Operand i = 0; i < std::ssize(variables); ++i) {
      program.path_roots.push_back({std::string(1, static_cast<char>('a' + i)), i});
    }
    ObjectPaths search(program, variables.data(), world.scheduler());
    std::vector<std::string> paths;
    for (std::set<const Meter*> seen; const Meter* object = search.NextObject();) {
      if (seen.insert(object).second) search.WritePath(paths.emplace_back());
    }
    return paths;
  }

  uint64_t StreamKey(Value value) { return StreamKeyOf(program, world.scheduler().work(), value); }

 private:
  std::deque<Counter> objects_;
};

TEST_F(NamesTest, KeysAreWrittenPlainly) {
  EXPECT_EQ(Key(Str("St Mary's, 北")), "[St Mary's, 北]");
  EXPECT_EQ(Key(Value(3)), "[3]");
  EXPECT_EQ(Key(Value(0.5)), "[0.5]");
  EXPECT_EQ(Key(Object(kColor, "RED", 1)), "[RED]");
  EXPECT_EQ(Key(Value(2), /*key_names=*/0), "[HIGH]");
  EXPECT_EQ(Key(Tuple("Ash", "Bray")), "[Ash,Bray]");
  EXPECT_EQ(Key(Tuple(Object(kColor, "RED", 1), Tuple(1, 2))), "[RED,(1,2)]");
  EXPECT_EQ(Key(Object(kNode, 0, 0)), "no path");
  EXPECT_EQ(Key(Tuple(1, NewObject())), "no path");
}

TEST_F(NamesTest, AHugeKeyIsCutShortButStillTooLong) {
  Value key = Tuple(1);
  for (int level = 0; level < 100'000; ++level) key = Tuple(key, key);
  const std::string text = Key(key);
  EXPECT_LT(text.size(), 10 * kMaxNameBytes);
  EXPECT_THAT(FlawOfName(text), Optional(HasSubstr("longer than the limit")));
}

TEST_F(NamesTest, HaveALimitInCodePointsAndNoControlCharacters) {
  EXPECT_EQ(FlawOfName(TextOf(strings.Repeat("😀", 200))), std::nullopt);
  EXPECT_THAT(FlawOfName(std::string(201, 'a')), Optional(HasSubstr("limit of 200")));
  EXPECT_THAT(FlawOfName(""), Optional(HasSubstr("empty")));
  EXPECT_THAT(ErrorOf([] { CheckName("a\nb"); }), HasSubstr("`a\\u000ab` has a control character"));
}

TEST_F(NamesTest, APathIsTheShortestAndThenTheLeftmost) {
  const Value near = NewObject();
  const Value tied = NewObject();
  Cell& wards = Dict();
  Set(wards, "North", Object(kNode, near, tied));
  Set(wards, Tuple("Ash", 2), Object(kNode, tied, Tuple(0, NewObject())));
  EXPECT_THAT(Paths({wards.AsValue(), List(near), Object(kNode, List(tied), Value::Unassigned())}),
              ElementsAre("b[0]", "a[North].right", "a[Ash,2].right[1]"));
}

TEST_F(NamesTest, SetsClosuresAndKeysThatAreObjectsGiveNoPath) {
  Cell& set = Dict(kSetShape);
  Set(set, NewObject(), Value::None());
  Cell& dict = Dict();
  Set(dict, NewObject(), NewObject());
  Set(dict, "kept", NewObject());
  EXPECT_THAT(Paths({set.AsValue(), Object(kClosure, NewObject()), dict.AsValue()}),
              ElementsAre("c[kept]"));
}

TEST_F(NamesTest, TheSearchCopesWithCyclesAndLongChains) {
  const Value last = Object(kNode, Value::None(), NewObject());
  Value first = last;
  for (int i = 0; i < 100'000; ++i) first = Object(kNode, first, Value::None());
  CellOf(last).items[0] = first;
  const int64_t bytes = BytesInUse();
  const std::vector<std::string> paths = Paths({first});
  ASSERT_THAT(paths, ElementsAre(testing::StartsWith("a.left.left")));
  EXPECT_THAT(FlawOfName(paths[0]), Optional(HasSubstr("longer than the limit")));
  EXPECT_EQ(BytesInUse(), bytes);
}

TEST_F(NamesTest, EqualKeysAndOnlyThoseShareAStream) {
  EXPECT_EQ(KeyedSiteKey(StreamKey(Str("life")), "normal"), NamedSiteKey("life", "normal"));
  EXPECT_EQ(StreamKey(Tuple("life", 0)), StreamKey(Tuple("life", -0.0)));
  const std::vector<Value> different = {
      Value(1),           Str("1"), Tuple(1),           Tuple(1, 2), Tuple(2, 1),
      Tuple(Tuple(1), 2), Tuple(),  Tuple(Tuple(1, 2)), Str("RED"),  Object(kColor, "RED", 1)};
  std::set<uint64_t> keys;
  for (const Value value : different) keys.insert(StreamKey(value));
  EXPECT_EQ(keys.size(), different.size());
}

TEST_F(NamesTest, OtherValuesAreNoKeysOfStreams) {
  EXPECT_THAT(ErrorOf([&] { StreamKey(Value::None()); }), HasSubstr("but is None"));
  EXPECT_THAT(ErrorOf([&] { StreamKey(Tuple(List())); }), HasSubstr("holds something else"));
  EXPECT_THAT(ErrorOf([&] { StreamKey(Value(double{NAN})); }), HasSubstr("cannot be nan"));
  Value deep = Tuple();
  for (int level = 0; level < 30; ++level) deep = Tuple(deep);
  EXPECT_THAT(ErrorOf([&] { StreamKey(deep); }), HasSubstr("nested more than 20 deep"));
}

}  // namespace
}  // namespace manyrun::vm
